#include "pipeline/perf/deferred.h"

enum { FEWEST_TO_SWEEP = 1024 };

/* A sample can still take a cookie between its chain's record and the return to user code. */
#define LINGER_NS UINT64_C(10000000)

static bool free_meeting(struct sm_meeting *meeting)
{
	sm_vec_free(&meeting->frames);
	sm_vec_free(&meeting->waiting);
	return false;
}

void sm_deferred_free(struct sm_deferred *deferred)
{
	sm_for_each(meeting, &deferred->meetings)
		free_meeting(meeting);
	sm_table_free(&deferred->meetings);
	sm_vec_free(&deferred->joined);
}

static struct sm_error *count_joined(struct sm_deferred *deferred, struct sm_builder *builder,
				     const struct sm_half_sample *half, const uint32_t *own_frames,
				     const uint32_t *chain, size_t chain_depth)
{
	size_t skipped = half->leaf_is_in_chain && chain_depth && chain[0] != SM_MARKER_TRUNCATED;
	struct sm_ids *joined = &deferred->joined;
	joined->count = 0;
	SM_TRY_ALLOC(sm_vec_append(joined, own_frames + half->first_frame, half->depth));
	SM_TRY_ALLOC(sm_vec_append(joined, chain + skipped, chain_depth - skipped));

	uint32_t id;
	SM_TRY(sm_builder_row(builder, half->context, joined->items, joined->count, NULL, &id));
	return sm_builder_count_timed(builder, id, half->share);
}

static struct sm_meeting *meeting_of(struct sm_deferred *deferred, const struct sm_resolved *item)
{
	struct sm_meeting_key key = { item->cookie, item->id.tid };
	return sm_table_put(&deferred->meetings, &key);
}

struct sm_error *sm_deferred_add_sample(struct sm_deferred *deferred, struct sm_builder *builder,
					const struct sm_resolved *sample, const uint32_t *frames,
					uint32_t context, struct sm_timed_sample share)
{
	struct sm_meeting *meeting = meeting_of(deferred, sample);
	SM_TRY_ALLOC(meeting);
	bool in_user_code = sm_record_mode(&sample->record) == SM_MODE_USER;
	struct sm_half_sample half = { context, share,
				       in_user_code && sample->depth == 1U + sample->has_data_frame,
				       0, sample->depth };
	if (meeting->chain_is_here)
		return count_joined(deferred, builder, &half, frames, meeting->frames.items,
				    meeting->frames.count);
	half.first_frame = (uint32_t)meeting->frames.count;
	SM_TRY_ALLOC(sm_vec_append(&meeting->frames, frames, sample->depth));
	SM_TRY_ALLOC(sm_vec_push(&meeting->waiting, half));
	return NULL;
}

static struct sm_error *release_waiting(struct sm_deferred *deferred, struct sm_builder *builder,
					struct sm_meeting *meeting, const uint32_t *chain,
					size_t depth)
{
	sm_for_each(half, &meeting->waiting)
		SM_TRY(count_joined(deferred, builder, half, meeting->frames.items, chain, depth));
	free_meeting(meeting);
	return NULL;
}

struct sm_error *sm_deferred_add_chain(struct sm_deferred *deferred, struct sm_builder *builder,
				       const struct sm_resolved *chain, const uint32_t *frames)
{
	struct sm_meeting *meeting = meeting_of(deferred, chain);
	SM_TRY_ALLOC(meeting);
	SM_TRY(release_waiting(deferred, builder, meeting, frames, chain->depth));
	SM_TRY_ALLOC(sm_vec_append(&meeting->frames, frames, chain->depth));
	meeting->chain_is_here = true;
	meeting->time = chain->id.time;
	return NULL;
}

void sm_deferred_retire(struct sm_deferred *deferred, uint64_t horizon)
{
	if (deferred->meetings.count < FEWEST_TO_SWEEP + 2 * deferred->kept_at_last_sweep)
		return;
	sm_table_retain(meeting, &deferred->meetings,
			!meeting->chain_is_here ||
				sm_saturating_add(meeting->time, LINGER_NS) >= horizon ||
				free_meeting(meeting));
	deferred->kept_at_last_sweep = deferred->meetings.count;
}

struct sm_error *sm_deferred_finish(struct sm_deferred *deferred, struct sm_builder *builder)
{
	const uint32_t missing = SM_MARKER_TRUNCATED;
	sm_for_each(meeting, &deferred->meetings)
		SM_TRY(release_waiting(deferred, builder, meeting, &missing, 1));
	return NULL;
}
