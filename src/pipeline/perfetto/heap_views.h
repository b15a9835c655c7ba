/* The columns of a heap profile: the count and size of what was allocated, and of what is live. */
#pragma once

#include "input/perfetto/trace.h"
#include "profile/profile.h"

struct sm_heap_views {
	uint32_t group;
	uint32_t live, allocated; /* measures */
	bool has_allocated;
};

/* Finds or adds those for the heap of `dump`. traceconv's names depend on the heap. */
struct sm_error *sm_heap_views_add(struct sm_profile *profile, const struct sm_heap_dump *dump,
				   const char *heap, bool like_traceconv,
				   struct sm_heap_views *ret);
