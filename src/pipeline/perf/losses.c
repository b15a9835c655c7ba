#include "pipeline/perf/losses.h"

void sm_losses_free(struct sm_losses *losses)
{
	sm_table_free(&losses->lost.selected);
	sm_table_free(&losses->lost_samples.selected);
}

struct sm_error *sm_loss_add(struct sm_loss_tally *losses, struct sm_loss_key key, uint64_t count,
			     uint64_t weight_each)
{
	struct sm_loss *loss = sm_table_put(&losses->selected, &key);
	SM_TRY_ALLOC(loss);
	loss->count += count;
	loss->weight += count * weight_each;
	return NULL;
}

bool sm_loss_records_are_separate(const struct sm_recording *recording)
{
	sm_for_each(event, &recording->events)
		if (event->read_fields & SM_READ_LOST)
			return false;
	char *rest;
	unsigned long major = strtoul(recording->version ? recording->version : "", &rest, 10);
	return *rest == '.' && (major < 6 || (major == 6 && strtoul(rest + 1, NULL, 10) < 1));
}

static struct sm_error *count_losses(const struct sm_loss_tally *losses, struct sm_builder *builder)
{
	const uint32_t frame = SM_MARKER_LOST;
	sm_for_each(loss, &losses->selected) {
		uint32_t id;
		SM_TRY(sm_builder_row(builder, loss->key.context, &frame, 1, NULL, &id));
		SM_TRY(sm_profile_count(builder->profile, id, loss->key.measure, loss->count,
					loss->weight));
		if (loss->key.time)
			SM_TRY(sm_builder_bucket(
				builder, (int64_t)loss->key.time,
				(struct sm_activity_cell){ id, 0, (uint16_t)loss->key.measure,
							   loss->count, loss->weight }));
	}
	return NULL;
}

struct sm_error *sm_losses_finish(const struct sm_losses *losses,
				  const struct sm_recording *recording, struct sm_builder *builder)
{
	if (sm_loss_records_are_separate(recording)) {
		SM_TRY(count_losses(&losses->lost, builder));
		return count_losses(&losses->lost_samples, builder);
	}
	/* perf's totals are missing if it was killed, or if the kernel is too old to keep them. */
	bool totals_are_there = losses->lost_samples.total >= losses->lost.total;
	return count_losses(totals_are_there ? &losses->lost_samples : &losses->lost, builder);
}
