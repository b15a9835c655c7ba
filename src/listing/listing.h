/* Making the listings of a sealed profile's hottest functions. */
#pragma once

#include "listing/model.h"
#include "listing/sources.h"
#include "profile/view.h"
#include <stackmill/annotate.h>

/* Unless source or instructions are asked for, no file is opened. */
struct sm_listing_request {
	const char *pattern; /* POSIX extended, for the names of functions; NULL is all */
	size_t limit;	     /* on functions; 0 is all */
	bool with_inlined;   /* a function also gets a listing for where it was inlined */
	bool with_source, with_instructions;
	bool falls_back;  /* to instructions, for a function that has no lines */
	bool fills_gaps;  /* between the lines that have a value, however long they are */
	uint32_t context; /* lines of text around each that has a value */
	const struct sm_source_opts *sources; /* as the library's caller gave it; may be NULL */
};

/* Sorted by self value, then by total. Overloads, and namesakes in other binaries, stay apart. */
struct sm_listings {
	SM_VEC_FIELDS(struct sm_listing);
	size_t left_out; /* for the limit */

	/* What the listings point into, beside the profile. */
	struct sm_sources sources;
	struct sm_profile *code;
	struct sm_arena arena;
};

/* `ret` starts as zeros. Free it whether or not this succeeds, and before the profile. */
struct sm_error *sm_list_functions(const struct sm_profile *profile,
				   const struct sm_value_view *view,
				   const struct sm_listing_request *request,
				   struct sm_listings *ret);
void sm_listings_free(struct sm_listings *listings);
