/* The labels that a sample can carry, as docs/usage.md lists them. */
#pragma once

#include "process/machine.h"
#include "record/sample.h"
#include <stackmill/convert.h>

enum sm_label_kind {
	SM_LABEL_PID,
	SM_LABEL_TID,
	SM_LABEL_TIMESTAMP,
	SM_LABEL_CPU,
	SM_LABEL_COMM,
	SM_LABEL_THREAD_COMM,
	SM_LABEL_EXECUTION_MODE,
	SM_LABEL_THREAD_TYPE,
	SM_LABEL_CGROUP,
	SM_LABEL_CODE_PAGE_SIZE,
	SM_LABEL_DATA_PAGE_SIZE,
	SM_LABEL_CACHE_LATENCY,
	SM_LABEL_TOTAL_LATENCY,
	SM_LABEL_DATA_SOURCE,
	SM_LABEL_SNOOP_STATUS,
	SM_LABEL_HEAP, /* a heap dump has it whether or not it is asked for */
	SM_LABEL_COUNT,
};

struct sm_typed_thread {
	uint32_t key;
	sm_string type;
};

struct sm_labeller {
	uint32_t wanted, given;			/* a bit for each kind */
	struct sm_label blanks[SM_LABEL_COUNT]; /* with key and unit */
	SM_TABLE(struct sm_typed_thread) thread_types;
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_labeller_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				  struct sm_labeller *ret);
void sm_labeller_free(struct sm_labeller *labeller);

/* `ret` has room for SM_LABEL_COUNT labels. */
struct sm_error *sm_label_sample(struct sm_labeller *labeller, const struct sm_machine *machine,
				 const struct sm_perf_sample *sample, sm_string process_name,
				 sm_string thread_name, size_t *count, struct sm_label *ret);

/* Warns of the labels that were asked for, but that no sample had. */
struct sm_error *sm_labeller_warn(const struct sm_labeller *labeller,
				  const struct sm_callbacks *callbacks);
