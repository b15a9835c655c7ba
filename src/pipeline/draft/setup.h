/* A caller's options, checked, with what follows from them alone. Threads may share it. */
#pragma once

#include "profile/focus.h"
#include "profile/shape.h"
#include "symbols/native/symbolizer.h"

struct sm_setup {
	struct sm_convert_opts opts; /* of this version, with `callbacks` and `threads` set */
	struct sm_callbacks callbacks;
	struct sm_focus focus;
	struct sm_shape shape;
	struct sm_search search;
	struct sm_symbolizer *symbolizer;
};

/* `ret` starts as zeros, and must not move. Free it whether or not this succeeds. */
struct sm_error *sm_setup_init(const struct sm_convert_opts *given, struct sm_setup *ret);
void sm_setup_free(struct sm_setup *setup);
