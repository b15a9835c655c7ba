/* Changing stacks by the names of their frames. An inlined call is a frame like any other. */
#pragma once

#include "profile/pattern.h"
#include <stackmill/convert.h>

/* In the order in which they apply. */
struct sm_shape {
	struct sm_pattern root, hidden;
	bool drops_inlined, folds_recursion;
};

/* `ret` starts as zeros. Free it whether or not this succeeds. */
struct sm_error *sm_shape_init(const struct sm_convert_opts *opts, struct sm_shape *ret);
void sm_shape_free(struct sm_shape *shape);

static inline bool sm_shape_changes_stacks(const struct sm_shape *shape)
{
	return shape->root.is_set || shape->hidden.is_set || shape->drops_inlined ||
	       shape->folds_recursion;
}

/* Replaces a profile that is named but not sealed. */
struct sm_error *sm_shape_apply(const struct sm_shape *shape, struct sm_profile **profile);
