/* A page's values: a row for each node and thread, whose samples are spread over buckets of time.
 */
#pragma once

#include "base/packer.h"
#include "output/flame/flame.h"

struct sm_page_thread {
	struct sm_page_thread_key {
		sm_string name, process_name; /* the flame's */
		uint32_t tid_plus_one;	      /* 0 if it stands for all threads of its name */
	} key;
};

struct sm_page_row {
	struct sm_page_row_key {
		uint32_t node, thread;
	} key;
};

/* All zeros is a new one. */
struct sm_page_rows {
	SM_TABLE(struct sm_page_thread) threads;
	SM_TABLE(struct sm_page_row) rows;
	struct sm_ids by_sample, by_baseline_sample;
	struct sm_activity activity; /* of these rows, and summed; empty in a comparison */
};

/* The first step, unless there is a baseline. It needs no flame, and so can run beside that. */
struct sm_error *sm_page_rows_prepare(const struct sm_profile *profile, struct sm_page_rows *ret);
/* `baseline` may be NULL. */
struct sm_error *sm_page_rows_build(const struct sm_profile *profile,
				    const struct sm_profile *baseline, struct sm_flame *flame,
				    struct sm_page_rows *ret);
void sm_page_rows_free(struct sm_page_rows *rows);

/* The JSON members for threads, rows and time. */
void sm_put_page_rows(struct sm_packer *out, const struct sm_page_rows *rows);

/* One value of all rows, as a JSON object. `by_sample` is that of `profile`. */
struct sm_error *sm_put_page_series(struct sm_packer *out, const struct sm_page_rows *rows,
				    const struct sm_profile *profile,
				    const struct sm_value_view *view,
				    const struct sm_ids *by_sample);
