/* Folded stacks: a line of "root;...;leaf VALUE" for each. */
#pragma once

#include "base/source.h"
#include "profile/finished.h"

bool sm_folded_recognizes(const struct sm_source *source);

struct sm_error *sm_read_folded(struct sm_source *source, struct sm_builder *builder);
