#include "pipeline/rewrite/edit.h"

#include "pipeline/rewrite/edit_mapping.h"
#include "pipeline/rewrite/edit_sample.h"

/* A switch or a deferred chain completes an earlier sample of its thread, wherever it happens. */
static bool may_complete_a_sample(const struct sm_filter *filter, const struct sm_sample_id *id,
				  bool has_deadline)
{
	return sm_id_set_selects(filter->opts->pids, id->pid) &&
	       sm_id_set_selects(filter->opts->tids, id->tid) &&
	       (int64_t)id->time >= filter->from &&
	       (!has_deadline || (int64_t)id->time <= filter->to);
}

static struct sm_error *passes_filter(const struct sm_editor *editor,
				      const struct sm_record *record, bool *ret)
{
	const struct sm_shared_state *shared = &editor->replay->reading->shared;
	const struct sm_filter *filter = shared->filter;
	struct sm_lost lost;
	*ret = true;
	if (record->type == SM_RECORD_LOST || record->type == SM_RECORD_LOST_SAMPLES) {
		SM_TRY(sm_decode_lost(&shared->events, record, &lost));
		*ret = !filter->opts->drop_lost && !filter->opts->focus &&
		       sm_id_passes(filter, &lost.id, sm_editor_view(editor, &lost.id).thread_name);
	} else if (filter->needs &&
		   (record->type == SM_RECORD_SWITCH || record->type == SM_RECORD_SWITCH_CPU_WIDE ||
		    record->type == SM_RECORD_CALLCHAIN_DEFERRED)) {
		struct sm_sample_id id = sm_decode_sample_id(&shared->events, record);
		*ret = may_complete_a_sample(filter, &id,
					     record->type != SM_RECORD_CALLCHAIN_DEFERRED);
	}
	return NULL;
}

static void count(struct sm_rewrite_counts *counts, uint32_t type)
{
	counts->records++;
	counts->samples += type == SM_RECORD_SAMPLE;
	counts->mmaps += type == SM_RECORD_MMAP || type == SM_RECORD_MMAP2;
	counts->comms += type == SM_RECORD_COMM;
	counts->forks += type == SM_RECORD_FORK;
	counts->exits += type == SM_RECORD_EXIT;
}

struct sm_error *sm_edit(struct sm_editor *editor, struct sm_record *ret)
{
	bool passes;
	*ret = editor->replay->record;
	editor->packer.swap = ret->swap;
	SM_TRY(passes_filter(editor, ret, &passes));
	if (!passes || !sm_plan_keeps_record(editor->opts, ret->type))
		ret->data = NULL;
	else if (ret->type == SM_RECORD_SAMPLE)
		SM_TRY(sm_edit_sample(editor, ret));
	else if (ret->type == SM_RECORD_CALLCHAIN_DEFERRED)
		SM_TRY(sm_edit_deferred_chain(editor, ret));
	else if (ret->type == SM_RECORD_MMAP || ret->type == SM_RECORD_MMAP2 ||
		 ret->type == SM_RECORD_KSYMBOL)
		SM_TRY(sm_edit_mapping(editor, ret));
	if (ret->data)
		count(&editor->counts, ret->type);
	return sm_take(editor->mover->error);
}

struct sm_error *sm_edit_more(struct sm_editor *editor, struct sm_record *ret)
{
	SM_TRY(sm_edit_jit_function(editor, ret));
	if (ret->data)
		count(&editor->counts, ret->type);
	return NULL;
}
