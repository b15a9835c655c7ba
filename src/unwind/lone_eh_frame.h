/* libdw reads call frame information only from ELF, so a section without a file is given one. */
#pragma once

#include "unwind/arch.h"

struct sm_lone_eh_frame {
	const uint8_t *data;
	size_t size;
	uint64_t address;
	bool swap;
};

struct sm_error *sm_wrap_eh_frame(const struct sm_lone_eh_frame *section,
				  const struct sm_arch *arch, struct sm_elf **ret);
