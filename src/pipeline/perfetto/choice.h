/* Choosing from a Perfetto trace what the options ask for. */
#pragma once

#include "base/source.h"
#include "input/perfetto/namer.h"
#include "profile/builder.h"

/* Set the first group of members, and leave the others zero. */
struct sm_trace_import {
	const struct sm_convert_opts *opts;
	struct sm_profile *profile;
	struct sm_builder *builder;

	struct sm_trace trace;
	struct sm_trace_namer namer;
	int64_t start;		       /* of the whole trace */
	int64_t first_time, last_time; /* of the samples that were kept */
};

/* Fails if `opts` asks for what only a trace has. */
struct sm_error *sm_refuse_trace_options(const struct sm_convert_opts *opts, const char *file);

bool sm_chooses_heaps(const struct sm_convert_opts *opts);
bool sm_chooses_threads(const struct sm_convert_opts *opts);
bool sm_wants_kind(const struct sm_convert_opts *opts, enum sm_profile_kind kind);
bool sm_import_wants_counter(const struct sm_trace_import *import, uint32_t counter);
bool sm_import_wants_heap(const struct sm_trace_import *import, const struct sm_heap_dump *dump);

/* All but the time range, which means something else for a dump than for a sample. */
bool sm_import_passes(const struct sm_trace_import *import, const struct sm_owner *owner);

/* From a string of the trace to one of the profile. */
static inline struct sm_error *sm_import_string(struct sm_trace_import *import, sm_string id,
						sm_string *ret)
{
	return sm_intern(import->profile, sm_trace_string(&import->trace, id), ret);
}

static inline void sm_widen_span(int64_t *first, int64_t *last, int64_t time)
{
	*first = SM_MIN(*first, time);
	*last = SM_MAX(*last, time);
}
