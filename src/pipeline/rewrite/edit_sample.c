#include "pipeline/rewrite/edit_sample.h"
#include "record/encode.h"

static struct sm_error *load(struct sm_words words, struct sm_chain *ret)
{
	ret->count = 0;
	SM_TRY_ALLOC(sm_vec_extend(ret, words.count));
	for (size_t i = 0; i < words.count; i++)
		ret->items[i] = sm_word(words, i);
	return NULL;
}

static struct sm_words words_of(const struct sm_chain *chain)
{
	return (struct sm_words){ (const uint8_t *)chain->items, (uint32_t)chain->count };
}

static bool visits_addresses(const struct sm_editor *editor)
{
	return editor->opts->remap || (editor->mover->surveys && editor->opts->discard_unused);
}

static struct sm_error *move_addresses(struct sm_editor *editor, const struct sm_view *view,
				       struct sm_perf_sample *sample)
{
	struct sm_mover *mover = editor->mover;
	SM_TRY(load(sample->branches, &editor->branches));
	sm_move_branches(mover, view, &editor->branches);
	sample->branches = words_of(&editor->branches);
	sm_move_chain(mover, view, sample->id.event, SM_MODE_UNKNOWN, &editor->chain);
	sample->ip = sm_move_address(mover, view, sample->mode, sample->ip);
	if (sample->data_address)
		sample->data_address =
			sm_move_address(mover, view, sample->mode, sample->data_address);
	return NULL;
}

static struct sm_error *remake(struct sm_editor *editor, const struct sm_view *view,
			       struct sm_perf_sample *sample, const struct sm_sample_rest *rest,
			       struct sm_record *record)
{
	const struct sm_event *event = sample->id.event,
			      *result = &editor->plan->result.events.items[event->index];
	if (event->fields & ~result->fields & SM_SAMPLE_REGS_USER) {
		size_t others =
			record->size - sample->stack_size - sample->chain.count * sizeof(uint64_t);
		size_t room =
			(UINT16_MAX - SM_MIN(others, (size_t)UINT16_MAX / 2)) / sizeof(uint64_t);
		SM_TRY(sm_unwound_chain(&editor->replay->resolver->user_stack, view->user, sample,
					room, &editor->chain));
	} else {
		SM_TRY(load(sample->chain, &editor->chain));
	}
	if (visits_addresses(editor))
		SM_TRY(move_addresses(editor, view, sample));
	if (editor->mover->surveys)
		return NULL;

	sample->chain = words_of(&editor->chain);
	if (event->is_off_cpu) /* decoding hides its made-up time */
		sample->id.time = sm_sample_time(&editor->replay->reading->shared.events, record);
	sm_record_begin(&editor->packer, SM_RECORD_SAMPLE,
			(record->misc & ~SM_MODE_MASK) | sample->mode);
	sm_encode_sample(&editor->packer, result, sample, rest);
	return sm_record_end(&editor->packer, record);
}

struct sm_error *sm_edit_sample(struct sm_editor *editor, struct sm_record *record)
{
	const struct sm_shared_state *shared = &editor->replay->reading->shared;
	const struct sm_event *event = sm_event_of_sample(&shared->events, record);
	bool filters = shared->filter->needs || editor->choice->applies;
	if (!event) {
		/* Its fields cannot be found, so it is either passed on as it is, or not at all. */
		editor->replay->reading->tally.health.of_unknown_event +=
			filters || editor->opts->unwind;
		record->data = filters || editor->opts->unwind ? NULL : record->data;
		return NULL;
	}
	if (filters && event->fields & SM_SAMPLE_READ) {
		editor->copy.count = 0;
		SM_TRY_ALLOC(sm_vec_append(&editor->copy, record->data, record->size));
		record->data = editor->copy.items;
	}

	struct sm_perf_sample sample;
	struct sm_sample_rest rest;
	SM_TRY(sm_decode_whole_sample(event, record, &sample, &rest));
	struct sm_view view = sm_editor_view(editor, &sample.id);
	if (filters) {
		bool is_kept = sm_id_passes(shared->filter, &sample.id, view.thread_name) &&
			       sm_choice_has(editor->choice, &sample.id);
		SM_TRY(sm_close_counter_gaps(&editor->gaps, &sample, is_kept));
		if (!is_kept) {
			record->data = NULL;
			return NULL;
		}
	}
	editor->counts.mapped_samples += sm_view_find(&view, sample.mode, sample.ip) != NULL;
	bool changes = event->fields != editor->plan->result.events.items[event->index].fields;
	return changes || visits_addresses(editor) ? remake(editor, &view, &sample, &rest, record)
						   : NULL;
}

struct sm_error *sm_edit_deferred_chain(struct sm_editor *editor, struct sm_record *record)
{
	struct sm_deferred_chain deferred;
	SM_TRY(sm_decode_deferred_chain(&editor->replay->reading->shared.events, record,
					&deferred));
	if (!visits_addresses(editor) || !deferred.id.event)
		return NULL;
	struct sm_view view = sm_editor_view(editor, &deferred.id);
	SM_TRY(load(deferred.chain, &editor->chain));
	sm_move_chain(editor->mover, &view, deferred.id.event, SM_MODE_USER, &editor->chain);

	sm_record_begin(&editor->packer, record->type, record->misc);
	sm_pack_u64(&editor->packer, deferred.cookie);
	sm_pack_u64(&editor->packer, editor->chain.count);
	sm_pack_words(&editor->packer, words_of(&editor->chain));
	sm_encode_sample_id(&editor->packer, deferred.id.event, &deferred.id);
	return sm_record_end(&editor->packer, record);
}
