/* Making a C++ or Rust name shorter, so that the function's own name still shows. */
#pragma once

#include "base/print.h"

/* That a name gets where there is no terminal to fit. */
enum { SM_USUAL_NAME_WIDTH = 60 };

/*
 * Replaces template arguments with an ellipsis, the deepest first, and then scopes, the outermost
 * first, until it has at most `width` characters or none are left. `name` is UTF-8.
 */
void sm_put_short_name(struct sm_packer *out, struct sm_text name, size_t width);
