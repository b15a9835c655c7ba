/* pprof's profile.proto. Locations that have no lines are left to be named like any others. */
#pragma once

#include "base/source.h"
#include "profile/finished.h"

bool sm_pprof_recognizes(const struct sm_source *source);

struct sm_error *sm_read_pprof(struct sm_source *source, struct sm_builder *builder);
