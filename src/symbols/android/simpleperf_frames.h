/* Addresses to files and symbols one at a time, by simpleperf's rules, for report-sample. */
#pragma once

#include "process/machine.h"
#include "symbols/android/proguard.h"
#include "symbols/android/simpleperf_files.h"

struct sm_simpleperf_symbol {
	const struct sm_simpleperf_file *file;
	uint64_t start;
	const char *raw, *shown;
	const struct sm_simpleperf_symbol
		*in_dex; /* for JIT code, the method that it was made from */
	bool is_trampoline, starts_thread, is_synthesized;
};

struct sm_simpleperf_frame {
	uint64_t address; /* in the terms of its file */
	const struct sm_simpleperf_file *file;
	const struct sm_simpleperf_symbol *symbol; /* NULL if it has none */
	enum sm_execution execution;
};

struct sm_file_by_path {
	struct sm_path_key {
		sm_string path;
		uint32_t kind; /* of the mapping: kernel, module, or ELF for all user files */
	} key;
	struct sm_simpleperf_file *file;
};

struct sm_symbol_by_start {
	struct sm_start_key {
		uint64_t file, start;
	} key;
	const struct sm_simpleperf_symbol *symbol;
};

struct sm_dex_method {
	sm_string key; /* its name */
	const struct sm_recorded_file *file;
	uint64_t start;
};

/* Files and symbols live as long as this does. All zeros can be freed. */
struct sm_simpleperf_frames {
	const struct sm_machine *machine;
	struct sm_search search;
	struct sm_binaries binaries;
	struct sm_proguard proguard;
	struct sm_simpleperf_file unknown;
	SM_TABLE(struct sm_file_by_path) files;
	SM_TABLE(struct sm_symbol_by_start) symbols;
	SM_TABLE(struct sm_dex_method) dex_methods;
	struct sm_arena arena;
};

struct sm_error *sm_simpleperf_frames_init(const struct sm_machine *machine,
					   const char *const *symdirs,
					   const char *const *proguard_mappings,
					   struct sm_simpleperf_frames *ret);
void sm_simpleperf_frames_free(struct sm_simpleperf_frames *frames);

struct sm_error *sm_simpleperf_frame_at(struct sm_simpleperf_frames *frames, struct sm_space space,
					uint64_t address, struct sm_simpleperf_frame *ret);
