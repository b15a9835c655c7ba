#include "pipeline/report_sample/gaps.h"

void sm_gaps_free(struct sm_gaps *gaps)
{
	sm_for_each(thread, &gaps->threads) {
		sm_vec_free(&thread->samples);
		sm_arena_free(&thread->frames);
	}
	sm_table_free(&gaps->threads);
}

static struct sm_error *empty(struct sm_gaps *gaps, struct sm_thread_queue *thread)
{
	for (size_t i = 0; thread->samples.count > gaps->longest && i < thread->samples.count; i++)
		SM_TRY(sm_report_write_sample(gaps->writer, &thread->samples.items[i],
					      thread->name));
	thread->samples.count = 0;
	sm_arena_free(&thread->frames);
	return NULL;
}

struct sm_error *sm_gaps_add(struct sm_gaps *gaps, uint32_t pid, const char *name,
			     struct sm_reported_sample sample, bool complete)
{
	struct sm_gap_key key = { pid, sample.tid };
	struct sm_thread_queue *thread = sm_table_put(&gaps->threads, &key);
	SM_TRY_ALLOC(thread);
	thread->name = name;
	if (complete) {
		SM_TRY(empty(gaps, thread));
		return sm_report_write_sample(gaps->writer, &sample, name);
	}
	SM_TRY_ALLOC(sample.frames = sm_arena_copy(&thread->frames, sample.frames,
						   sample.depth * sizeof(*sample.frames)));
	SM_TRY_ALLOC(sm_vec_push(&thread->samples, sample));
	return NULL;
}

struct sm_error *sm_gaps_finish(struct sm_gaps *gaps)
{
	sm_for_each(thread, &gaps->threads)
		SM_TRY(empty(gaps, thread));
	return NULL;
}
