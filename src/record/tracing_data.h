/* perf's tracing data: the formats of a recording's tracepoints. */
#pragma once

#include "base/packer.h"
#include "record/event.h"

struct sm_tracepoint_format {
	uint64_t key; /* the `config` of its events */
	struct sm_text text;
};

struct sm_tracepoint_formats {
	SM_VEC_FIELDS(struct sm_tracepoint_format);
	struct sm_index index;
};

/* Adds those that come before any damage. They point into `data`. */
struct sm_error *sm_read_tracing_data(struct sm_cursor data, struct sm_tracepoint_formats *ret);

static inline void sm_tracepoint_formats_free(struct sm_tracepoint_formats *formats)
{
	sm_table_free(formats);
}

/*
 * Declares each tracepoint as one without fields, or packs nothing if there is none. It takes
 * nothing from the real tracing data, which also lists addresses of the kernel.
 */
struct sm_error *sm_pack_blank_tracing_data(struct sm_packer *out, const struct sm_events *events);
