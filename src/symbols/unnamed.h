#pragma once

#include "symbols/names/names.h"

/* Warns of the names that could not be found, in a few lines however many files there are. */
struct sm_error *sm_warn_of_unnamed(const struct sm_names *batches, size_t count,
				    const struct sm_callbacks *callbacks);
