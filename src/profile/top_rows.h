/* The rows that top shows. */
#pragma once

#include "profile/ranking.h"

struct sm_top_entry {
	struct sm_rank rank; /* in a tree, with the values of its node */
	uint32_t depth;	     /* in a tree */
	bool has_next_sibling;
	bool is_called;	     /* somewhere it is not inlined */
	const char *host;    /* the real function that has most of its inlined value, or NULL */
	uint32_t host_count; /* of the real functions that it is inlined in */
};

struct sm_top_entries {
	SM_VEC_FIELDS(struct sm_top_entry);
};
