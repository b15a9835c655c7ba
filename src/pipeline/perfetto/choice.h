/* Choosing from a Perfetto trace what the options ask for. */
#pragma once

#include "base/source.h"
#include "input/perfetto/namer.h"
#include "pipeline/draft/filter.h"
#include "pipeline/draft/labels.h"

/* Set the first group of members, and leave the others zero. */
struct sm_trace_import {
	const struct sm_convert_opts *opts;
	struct sm_profile *profile;
	const struct sm_filter *filter;
	struct sm_labeller *labeller;
	struct sm_symbolizer *symbolizer;

	struct sm_trace trace;
	struct sm_trace_namer namer;
	int64_t start, from, to;       /* of the whole trace, and of the samples to keep */
	int64_t first_time, last_time; /* of those that were kept */
};

/* Fails if `opts` asks for what only a trace has. */
struct sm_error *sm_refuse_trace_options(const struct sm_convert_opts *opts, const char *file);

bool sm_chooses_heaps(const struct sm_convert_opts *opts);
bool sm_chooses_threads(const struct sm_convert_opts *opts);
bool sm_wants_kind(const struct sm_convert_opts *opts, enum sm_profile_kind kind);
bool sm_import_wants_counter(const struct sm_trace_import *import, uint32_t counter);
bool sm_import_wants_heap(const struct sm_trace_import *import, const struct sm_heap_dump *dump);

int64_t sm_import_bound(const struct sm_trace_import *import, struct sm_time_bound bound,
			int64_t open);

/* Whose sample it is. The strings are the profile's. */
struct sm_owner {
	struct sm_perf_sample sample; /* only `id` and `mode` are set */
	sm_string process_name, thread_name;
	sm_string heap;	   /* 0 for a CPU sample */
	uint32_t lifetime; /* of the process */
	uint32_t part_plus_one;
};

/* All but the time range, which the caller checks: a trace's times can be negative. */
bool sm_import_passes(const struct sm_trace_import *import, const struct sm_owner *owner);

/* With the labels that were asked for. A dump always has its pid and its heap. */
struct sm_error *sm_import_context(struct sm_trace_import *import, const struct sm_owner *owner,
				   uint32_t *ret);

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
