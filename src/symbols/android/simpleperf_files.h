/* A recording's files as report-sample sees them: one for each path, with symbols from anywhere. */
#pragma once

#include "record/simpleperf.h"
#include "symbols/android/art.h"
#include "symbols/android/recorded_symbols.h"
#include "symbols/kernel/elf.h"

struct sm_simpleperf_file {
	const char *path, *shown_path, *base_name;
	enum sm_execution execution;
	bool is_unknown, is_libart;
	bool is_compiled_java;

	struct sm_recorded_file
		recorded;	      /* what it says, or the defaults; the symbols are borrowed */
	struct sm_kallsyms kallsyms;  /* only the kernel's file has one */
	struct sm_kernel_elf on_disk; /* its `binary` is used only for the kernel and modules */
};

/* `recorded` may be NULL. */
void sm_simpleperf_file_init(const char *path, enum sm_recorded_kind kind,
			     const struct sm_recorded_file *recorded,
			     struct sm_simpleperf_file *ret);
void sm_simpleperf_file_free(struct sm_simpleperf_file *file);

/* Adds the symbols of the ELF file, and takes its addresses if the recording does not give them. */
struct sm_error *sm_simpleperf_file_load_binary(struct sm_simpleperf_file *file, bool is_recorded,
						struct sm_binary *binary,
						const struct sm_search *search);

/* `mapping` is that of the kernel's image or of the module, or 0. */
struct sm_error *sm_simpleperf_file_load_kernel(struct sm_simpleperf_file *file,
						const struct sm_profile *profile, uint32_t mapping,
						const struct sm_simpleperf *simpleperf,
						const struct sm_search *search);

/* `on_disk` is the same address in the terms of the file on disk. */
struct sm_found_symbol sm_simpleperf_file_find(const struct sm_simpleperf_file *file,
					       uint64_t address, uint64_t on_disk);
