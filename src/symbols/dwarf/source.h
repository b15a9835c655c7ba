/* A binary's DWARF, and the choice of where its index comes from. For one thread at a time. */
#pragma once

#include "symbols/dwarf/search.h"
#include "symbols/dwarf/split.h"
#include "symbols/names/lookup.h"
#include <stackmill/cache.h>

/* It must not be moved. */
struct sm_dwarf_source {
	const struct sm_search *search;
	struct sm_dwarf main, supplement;
	struct sm_split_files split;
	bool is_loaded;

	struct sm_line_index index;
	bool was_asked;
	bool is_whole; /* else the index serves only the question that it was built for */
};

/* `supplement` may be NULL. Close `ret` whether or not this succeeds. */
struct sm_error *sm_dwarf_source_open(const struct sm_binary *binary,
				      const struct sm_elf *supplement,
				      const struct sm_search *search, struct sm_dwarf_source *ret);
void sm_dwarf_source_close(struct sm_dwarf_source *source);

/* They last until the next question. */
struct sm_line_answers {
	SM_VEC_FIELDS(struct sm_line_answer); /* by lookup */
	struct sm_line_frames frames;
};

void sm_line_answers_free(struct sm_line_answers *answers);

/* `lookups` are sorted by address. */
struct sm_error *sm_dwarf_source_ask(struct sm_dwarf_source *source,
				     const struct sm_lookups *lookups, struct sm_line_answers *ret);

/* Sees to it that the cache has a sound index of the binary, if that is worth one. */
struct sm_error *sm_dwarf_source_fill_cache(struct sm_dwarf_source *source,
					    enum sm_cache_outcome *ret);
