/* Naming the code of one program or library: offsets in, frames out. */
#pragma once

#include "symbols/elf/symbol_table.h"
#include "symbols/go/table.h"
#include "symbols/native/lookups.h"

struct sm_code_offset {
	uint64_t offset; /* in the file; with `is_address`, an address as its symbols have them */
	/* A file of debug information has lost its offsets, and is placed by the mapping. */
	uint64_t mapping_offset, mapping_length;
	uint32_t place; /* the asker's number for it */
	bool is_address;
};

struct sm_code_offsets {
	SM_VEC_FIELDS(struct sm_code_offset);
};

/* What it loads is kept for the next question. Set `binary`, and leave the rest zero. */
struct sm_binary_namer {
	struct sm_binary *binary;

	struct sm_symbol_table functions, stubs;
	bool has_functions, has_stubs;
	struct sm_go_table go; /* empty if there is DWARF */
	struct sm_line_source lines;
};

/* Also closes the binary. All but the binary's own struct can then be dropped. */
void sm_binary_namer_free(struct sm_binary_namer *namer);

/* Searches for the binary, unless that was done before. One thread at a time may ask. */
struct sm_error *sm_name_offsets(struct sm_binary_namer *namer, const struct sm_search *search,
				 const struct sm_code_offsets *offsets, struct sm_names *names);
