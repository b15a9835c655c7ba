#include "input/report/summary.h"

#include "record/dialect.h"

struct named_address {
	struct address_key {
		uint64_t address;
		uint32_t file, symbol;
	} key;
};

struct summarizer {
	struct sm_report_records records;
	struct sm_recording *recording;
	struct sm_report_summary *summary;
	SM_TABLE(struct named_address) addresses;
	SM_VEC(const char *) names; /* of all files, end to end */
	SM_VEC(size_t) first_names; /* by file */
};

static void free_summarizer(struct summarizer *self)
{
	sm_report_records_free(&self->records);
	sm_table_free(&self->addresses);
	sm_vec_free(&self->names);
	sm_vec_free(&self->first_names);
}

static struct sm_error *add_event(struct sm_recording *recording, const char *name, bool off_cpu)
{
	struct sm_event event = {
		.type = sm_starts_with(name, "cpu-clock") || sm_starts_with(name, "task-clock")
				? SM_TYPE_SOFTWARE
				: SM_TYPE_RAW,
		.period_or_frequency = off_cpu && sm_starts_with(name, "sched:sched_switch"),
		.fields = SM_SAMPLE_IDENTIFIER | SM_SAMPLE_IP | SM_SAMPLE_TID | SM_SAMPLE_TIME |
			  SM_SAMPLE_PERIOD | SM_SAMPLE_CALLCHAIN,
		.flags = UINT64_C(1) << SM_ATTR_SAMPLE_ID_ALL,
		.max_stack = UINT16_MAX,
		.chain_is_adjusted = true,
		.name = sm_arena_string(&recording->arena, sm_text_of(name)),
	};
	struct sm_events *events = &recording->events;
	if (events->count == SM_MAX_EVENTS)
		return sm_error_bad_data(recording->name, SM_NO_OFFSET,
					 "it has more than %d events", SM_MAX_EVENTS);
	event.index = (uint32_t)events->count;
	events->any_sample_wakes = off_cpu;
	SM_TRY_ALLOC(event.name && sm_vec_push(events, event));
	return sm_events_add_id(events, event.index, events->count);
}

static struct sm_error *add_file(struct summarizer *self, const Sm__Report__File *message)
{
	struct sm_simpleperf *simpleperf = self->recording->simpleperf;
	while (simpleperf->files.count < message->id) /* those that were lost to damage */
		SM_TRY_ALLOC(sm_vec_push(&simpleperf->files,
					 (struct sm_recorded_file){ .path = "unknown" }) &&
			     sm_vec_push(&self->first_names, self->names.count));
	struct sm_recorded_file file = {
		.kind = SM_RECORDED_DEX
	}; /* whose addresses are offsets */
	file.path =
		sm_arena_string(&simpleperf->arena, sm_text_of(message->path ? message->path : ""));
	SM_TRY_ALLOC(file.path && sm_vec_push(&simpleperf->files, file) &&
		     sm_vec_push(&self->first_names, self->names.count));
	for (size_t i = 0; i < message->n_symbol; i++) {
		/* A mangled name is shown our way. A Java name was restored by the reporter. */
		bool mangled =
			i < message->n_mangled_symbol && message->mangled_symbol[i][0] == '_';
		const char *name = sm_arena_string(
			&simpleperf->arena,
			sm_text_of(mangled ? message->mangled_symbol[i] : message->symbol[i]));
		SM_TRY_ALLOC(name && sm_vec_push(&self->names, name));
	}
	return NULL;
}

static struct sm_error *add_thread(struct summarizer *self, const Sm__Report__Thread *message)
{
	struct sm_report_thread *thread =
		sm_table_put(&self->summary->threads, &message->thread_id);
	SM_TRY_ALLOC(thread);
	thread->pid = message->process_id;
	SM_TRY_ALLOC(thread->name = sm_arena_string(
			     &self->recording->arena,
			     sm_text_of(message->thread_name ? message->thread_name : "")));
	return NULL;
}

static struct sm_error *note_record(struct summarizer *self, const Sm__Report__Record *record)
{
	for (size_t i = 0; record->sample && i < record->sample->n_callchain; i++) {
		const Sm__Report__Frame *frame = record->sample->callchain[i];
		struct address_key key = { frame->vaddr_in_file, frame->file_id,
					   (uint32_t)frame->symbol_id };
		SM_TRY_ALLOC(frame->symbol_id < 0 || sm_table_put(&self->addresses, &key));
	}
	for (size_t i = 0; record->meta_info && i < record->meta_info->n_event_type; i++)
		SM_TRY(add_event(self->recording, record->meta_info->event_type[i],
				 record->meta_info->trace_offcpu));
	if (record->lost)
		self->summary->lost += record->lost->lost_count;
	if (record->thread)
		SM_TRY(add_thread(self, record->thread));
	return record->file ? add_file(self, record->file) : NULL;
}

static struct sm_error *add_symbols(struct summarizer *self)
{
	struct sm_simpleperf *simpleperf = self->recording->simpleperf;
	sm_for_each(named, &self->addresses) {
		struct address_key at = named->key;
		if (at.file >= simpleperf->files.count ||
		    at.symbol >= self->records.symbol_counts.items[at.file])
			continue; /* the stream is cut or damaged */
		struct sm_recorded_symbol symbol = {
			at.address, 1,
			self->names.items[self->first_names.items[at.file] + at.symbol]
		};
		SM_TRY_ALLOC(sm_vec_push(&simpleperf->files.items[at.file].symbols, symbol));
	}
	sm_for_each(file, &simpleperf->files)
		sm_recorded_file_sort(file);
	return NULL;
}

struct sm_error *sm_report_summarize(struct sm_source *source, struct sm_recording *recording,
				     struct sm_report_summary *ret)
{
	SM_GUARD(free_summarizer)
	struct summarizer self = { .recording = recording, .summary = ret };
	SM_TRY(sm_report_records_start(source, &self.records));
	self.records.damage = &recording->damage;
	SM_TRY(sm_recording_adopt_simpleperf(recording));
	recording->simpleperf->is_report = true;

	for (const Sm__Report__Record *record;;) {
		SM_TRY(sm_report_records_next(&self.records, &record));
		if (!record)
			break;
		SM_TRY(note_record(&self, record));
	}
	if (!recording->events.count)
		SM_TRY(add_event(recording, "unknown", false)); /* the 2016 form does not say */
	return add_symbols(&self);
}
