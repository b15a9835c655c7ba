#include "pipeline/intake/profile_import.h"

#include "pipeline/perfetto/import.h"

struct process_part {
	uint32_t key; /* a pid */
	uint32_t part_plus_one;
};

struct importer {
	struct sm_admission admission;
	struct sm_draft *draft;
	uint64_t fields_seen;
	SM_TABLE(struct process_part) parts;
};

static void free_importer(struct importer *self)
{
	sm_table_free(&self->parts);
}

/* The fields of the result say which of its ids are known. */
static struct sm_sample_id identify(const struct sm_labeller *labeller,
				    const struct sm_label *labels, size_t count,
				    struct sm_thread *thread)
{
	struct sm_sample_id id = { .pid = UINT32_MAX, .tid = UINT32_MAX };
	for (const struct sm_label *label = labels; count && label < labels + count; label++) {
		enum sm_label_kind kind = 0;
		while (kind < SM_LABEL_COUNT && labeller->blanks[kind].key != label->key)
			kind++;
		id.pid = kind == SM_LABEL_PID ? (uint32_t)label->number : id.pid;
		id.tid = kind == SM_LABEL_TID ? (uint32_t)label->number : id.tid;
		id.cpu = kind == SM_LABEL_CPU ? (uint32_t)label->number : id.cpu;
		id.time = kind == SM_LABEL_TIMESTAMP ? label->number : id.time;
		thread->name = kind == SM_LABEL_THREAD_COMM ? label->text : thread->name;
		thread->process_name = kind == SM_LABEL_COMM ? label->text : thread->process_name;
		id.fields |= kind < SM_LABEL_COUNT ? 1U << kind : 0;
	}
	thread->key = (struct sm_thread_key){ id.pid, id.tid };
	thread->name = thread->name ? thread->name : thread->process_name;
	return id;
}

static struct sm_error *admit(struct sm_admission *admission, const struct sm_label *labels,
			      size_t count, uint32_t *ret)
{
	struct importer *self = (struct importer *)admission;
	struct sm_draft *draft = self->draft;
	struct sm_thread thread = { 0 };
	struct sm_sample_id id = identify(&draft->labeller, labels, count, &thread);
	self->fields_seen |= id.fields;
	bool is_known = id.fields & (1U << SM_LABEL_PID | 1U << SM_LABEL_TID) || thread.name;
	id.fields = draft->filter.fields;
	*ret = UINT32_MAX;
	if (id.fields && !sm_filter_passes(&draft->filter, &id, thread.name))
		return NULL;

	struct sm_context_key key = { draft->opts.merge_threads ? 0 : thread.name };
	if (draft->opts.split) {
		struct process_part *process = sm_table_put(&self->parts, &id.pid);
		SM_TRY_ALLOC(process);
		if (!process->part_plus_one) {
			SM_TRY_ALLOC(sm_vec_push(&draft->profile->parts,
						 (struct sm_part){ id.pid, thread.process_name }));
			process->part_plus_one = (uint32_t)draft->profile->parts.count;
		}
		key.part_plus_one = process->part_plus_one;
	}
	thread.key.lifetime =
		id.tid == UINT32_MAX ? thread.name : 0; /* then only names tell threads apart */
	if (draft->opts.timeline && is_known)
		SM_TRY(sm_profile_add_thread(draft->profile, thread, &key.thread));
	return sm_profile_add_context(draft->profile, key, labels, count, ret);
}

static struct sm_error *check_filters(const struct importer *self, const char *file)
{
	const struct sm_convert_opts *opts = &self->draft->opts;
	const struct {
		bool is_wanted;
		uint64_t labels;
		const char *name;
	} needs[] = {
		{ opts->pids.count, 1U << SM_LABEL_PID, "pid" },
		{ opts->tids.count, 1U << SM_LABEL_TID, "tid" },
		{ opts->cpus.count, 1U << SM_LABEL_CPU, "cpu" },
		{ opts->comms, 1U << SM_LABEL_COMM | 1U << SM_LABEL_THREAD_COMM, "thread_comm" },
		{ self->draft->filter.fields & SM_SAMPLE_TIME, 1U << SM_LABEL_TIMESTAMP,
		  "timestamp_ns" },
	};
	for (size_t i = 0; i < SM_COUNT_OF(needs); i++)
		if (needs[i].is_wanted && !(self->fields_seen & needs[i].labels))
			return sm_error_mismatch(file, "its samples have no label %s to filter by",
						 needs[i].name);
	return NULL;
}

struct sm_error *sm_import_profile(struct sm_draft *draft, struct sm_source *source,
				   sm_profile_reader *read)
{
	const struct sm_convert_opts *opts = &draft->opts;
	SM_GUARD(free_importer)
	struct importer self = { { admit, opts->callbacks, opts->drop_lost }, draft };
	SM_TRY(sm_refuse_trace_options(opts, source->name));
	if (opts->from.base == SM_TIME_FROM_START || opts->to.base == SM_TIME_FROM_START)
		return sm_error_mismatch(
			source->name, "a finished profile has no first sample to count time from");
	SM_TRY(sm_filter_start(&draft->filter, source->name, &(struct sm_events){ 0 }, 0));
	SM_TRY(read(source, &self.admission, draft->profile));
	draft->had_samples = draft->filter.fields || draft->profile->samples.count;

	struct sm_catalog catalog = { draft->profile };
	struct sm_error *err = sm_catalog_give_build_ids(&catalog, opts->build_ids);
	sm_for_each(file, &draft->profile->files)
		file->key.build_id = file->key.build_id
					     ? file->key.build_id
					     : sm_catalog_given_build_id(&catalog, &file->key);
	sm_catalog_free(&catalog);
	return err ? err : check_filters(&self, source->name);
}
