/* Building an index on several threads. Its bytes do not depend on their number. */
#pragma once

#include "symbols/dwarf/indexer.h"

/* The request's files must be loaded. Damage in them is part of the result. */
struct sm_error *sm_line_index_build(const struct sm_index_request *request, unsigned threads,
				     struct sm_line_index *ret);
