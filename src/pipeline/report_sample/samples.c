/* report-sample: one pass in file order, under simpleperf's rules whoever made the recording. */
#include "base/callbacks.h"
#include "base/options.h"
#include "pipeline/intake/open.h"
#include "pipeline/report_sample/filter.h"
#include "pipeline/report_sample/gaps.h"
#include "pipeline/report_sample/stack.h"
#include "process/implied_threads.h"
#include "record/event_name.h"

enum { RECORDS_PER_UPDATE = 1 << 12 };

struct reporter {
	struct sm_report_opts opts;
	struct sm_callbacks callbacks;
	struct sm_record_reader *reader;
	struct sm_profile *profile; /* holds the machine's names and mappings, and no samples */
	struct sm_machine machine;
	struct sm_simpleperf_frames source;
	struct sm_report_filter filter;
	struct sm_report_stack stack;
	struct sm_report_writer writer;
	struct sm_gaps gaps;

	Sm__Report__MetaInfo meta;
	SM_VEC(char *) event_names;
	uint64_t lost, lost_samples;
	struct sm_reported_sample next_sample; /* what an unwinding result has said about it */
};

static void free_reporter(struct reporter *self)
{
	sm_for_each(name, &self->event_names)
		free(*name);
	sm_vec_free(&self->event_names);
	sm_gaps_free(&self->gaps);
	sm_report_writer_free(&self->writer);
	sm_report_stack_free(&self->stack);
	sm_report_filter_free(&self->filter);
	sm_simpleperf_frames_free(&self->source);
	sm_machine_free(&self->machine);
	sm_profile_free(self->profile);
	sm_record_reader_close_at(&self->reader);
}

/* Put off until the first of the kernel's records, since in pipe mode the events are
 * records too. */
static struct sm_error *write_start(struct reporter *self)
{
	const struct sm_recording *recording = &self->reader->recording;
	const struct sm_simpleperf *simpleperf = recording->simpleperf;
	sm_for_each(event, &recording->events) {
		SM_TRY_ALLOC(sm_vec_push(&self->event_names, NULL));
		char **name = sm_vec_last(&self->event_names);
		SM_TRY(sm_event_simpleperf_name(
			event, sm_simpleperf_meta(simpleperf, "event_type_info"), name));
		SM_TRY_ALLOC(*name || (*name = strdup("unknown")));
	}

	Sm__Report__MetaInfo *meta = &self->meta;
	sm__report__meta_info__init(meta);
	meta->event_type = self->event_names.items;
	meta->n_event_type = self->event_names.count;
	meta->app_package_name = (char *)sm_simpleperf_meta(simpleperf, "app_package_name");
	meta->app_type = (char *)sm_simpleperf_meta(simpleperf, "app_type");
	meta->android_sdk_version = (char *)sm_simpleperf_meta(simpleperf, "android_sdk_version");
	meta->android_build_type = (char *)sm_simpleperf_meta(simpleperf, "android_build_type");
	meta->has_trace_offcpu = true;
	meta->trace_offcpu = sm_simpleperf_says(simpleperf, "trace_offcpu");

	const char *first = meta->n_event_type ? meta->event_type[0] : "";
	if (meta->trace_offcpu && !sm_starts_with(first, "cpu-clock") &&
	    !sm_starts_with(first, "task-clock"))
		return sm_error_mismatch(
			recording->name,
			"it traces off-CPU time beside %s, which is no time; record with `-e cpu-clock`, or use `stackmill convert`",
			first);
	return sm_report_write_start(&self->writer, meta);
}

static struct sm_error *report_sample(struct reporter *self, const struct sm_record *record)
{
	const struct sm_event *event = sm_event_of_sample(&self->reader->recording.events, record);
	struct sm_reported_sample reported = self->next_sample;
	struct sm_perf_sample sample;
	bool passes;
	self->next_sample = (struct sm_reported_sample){ 0 };
	if (!event)
		return sm_error_bad_data(record->file, record->offset,
					 "this sample comes before any event");
	SM_TRY(sm_decode_sample(event, record, &sample));
	SM_TRY(sm_report_filter_check(&self->filter, &self->machine, &sample.id, &passes));
	if (!passes)
		return NULL;

	SM_TRY(sm_imply_thread(&self->machine, sample.id.pid, sample.id.tid));
	struct sm_view view =
		sm_machine_view(&self->machine, sample.id.pid, sample.id.tid, self->machine.now);
	SM_TRY(sm_report_stack_build(&self->stack, &view, &sample));
	if (!self->stack.frames.count)
		return NULL;
	reported.time = sample.id.time;
	reported.period = sample.period;
	reported.tid = sample.id.tid;
	reported.event = event->index;
	reported.frames = self->stack.frames.items;
	reported.depth = (uint32_t)self->stack.frames.count;
	reported.has_unwinding_result &= !self->stack.complete;
	return sm_gaps_add(&self->gaps, sample.id.pid,
			   sm_string_of(self->profile, view.thread_name), reported,
			   self->stack.complete);
}

static struct sm_error *note_unwinding_result(struct reporter *self, const struct sm_record *record)
{
	struct sm_unwinding_result *result = &self->next_sample.unwinding_result;
	struct sm_cursor body = sm_record_body(record);
	sm_cursor_take(&body, 16); /* time, duration */
	result->error = sm_cursor_u64(&body);
	result->address = sm_cursor_u64(&body);
	sm_cursor_u64(&body); /* start of the stack */
	result->stack_end = sm_cursor_u64(&body);
	/* The first recorders to write this record had a shorter one, with other fields. */
	self->next_sample.has_unwinding_result = !body.failed;
	return NULL;
}

static struct sm_error *note_loss(struct reporter *self, const struct sm_record *record)
{
	struct sm_lost lost;
	SM_TRY(sm_decode_lost(&self->reader->recording.events, record, &lost));
	*(record->type == SM_RECORD_LOST ? &self->lost : &self->lost_samples) += lost.count;
	return NULL;
}

static struct sm_error *report_record(struct reporter *self, const struct sm_record *record)
{
	struct sm_recording *recording = &self->reader->recording;
	if (record->type == SM_RECORD_UNWINDING_RESULT)
		return note_unwinding_result(self, record);
	if (record->type >= SM_RECORD_FIRST_USER_TYPE)
		return sm_recording_absorb(recording, record, &self->callbacks);
	if (!self->writer.meta)
		SM_TRY(write_start(self));

	if (record->type == SM_RECORD_SAMPLE)
		return report_sample(self, record);
	if (record->type == SM_RECORD_LOST || record->type == SM_RECORD_LOST_SAMPLES)
		return note_loss(self, record);
	if (record->type == SM_RECORD_SWITCH || record->type == SM_RECORD_SWITCH_CPU_WIDE) {
		struct sm_sample_id id = sm_decode_sample_id(&recording->events, record);
		return sm_report_write_switch(&self->writer, !(record->misc & SM_MISC_SWITCH_OUT),
					      id.time, id.tid);
	}
	/* With every change at one instant, the machine keeps no history. */
	return sm_record_is_change(record->type)
		       ? sm_machine_apply(&self->machine, record, self->machine.now)
		       : NULL;
}

static struct sm_error *report_all(struct reporter *self)
{
	for (uint64_t count = 0;; count++) {
		struct sm_record record;
		struct sm_source *home;
		uint64_t done, total;
		SM_TRY(self->reader->next(self->reader, &home, &record));
		if (!record.data)
			break;
		SM_TRY(report_record(self, &record));
		if (count % RECORDS_PER_UPDATE)
			continue;
		self->reader->progress(self->reader, &done, &total);
		SM_TRY(sm_progress(&self->callbacks, SM_STAGE_READING, done, total));
	}
	const struct sm_recording *recording = &self->reader->recording;
	SM_TRY(sm_tell_of_damage(&recording->damage, recording->name, self->opts.strict,
				 &self->callbacks));
	if (!self->writer.meta)
		SM_TRY(write_start(self));
	SM_TRY(sm_gaps_finish(&self->gaps));
	/* Linux perf may report the same losses in both kinds of record. */
	SM_TRY(sm_report_write_totals(&self->writer, SM_MAX(self->lost, self->lost_samples)));
	sm_for_each(thread, &self->gaps.threads)
		SM_TRY(sm_report_write_thread(&self->writer, thread->key.pid, thread->key.tid,
					      thread->name));
	SM_TRY(sm_report_write_end(&self->writer));
	return sm_progress(&self->callbacks, SM_STAGE_WRITING, 1, 1);
}

static struct sm_error *start(struct reporter *self, const struct sm_input *given)
{
	const struct sm_report_opts *opts = &self->opts;
	struct sm_input input;
	SM_TRY(sm_copy_options("sm_input", given, sizeof(input), &input));
	SM_TRY(sm_open_recording(&input, &self->callbacks, &self->reader));
	struct sm_recording *recording = &self->reader->recording;
	if (recording->simpleperf && recording->simpleperf->is_report)
		return sm_error_mismatch(recording->name,
					 "it is a report already; --dump-protobuf-report shows it");
	recording->events.unknown_ids_mean_first = true;

	SM_TRY(sm_profile_new(&self->profile));
	SM_TRY(sm_machine_init(self->profile, recording, &sm_simpleperf_rules, &self->machine));
	SM_TRY(sm_report_filter_init(opts, recording, &self->filter));
	self->stack = (struct sm_report_stack){
		.opts = opts,
		.source = &self->source,
		.drops_kernel =
			opts->remove_unknown_kernel_symbols &&
			!sm_simpleperf_says(recording->simpleperf, "kernel_symbols_available"),
	};
	self->writer =
		(struct sm_report_writer){ .protobuf = opts->protobuf,
					   .show_execution_type = opts->show_execution_type };
	self->gaps = (struct sm_gaps){ .writer = &self->writer, .longest = opts->remove_gaps };
	return sm_simpleperf_frames_init(&self->machine, opts->symdirs, opts->proguard_mappings,
					 &self->source);
}

struct sm_error *sm_report_samples(const struct sm_input *recording, const char *path, int fd,
				   const struct sm_report_opts *opts)
{
	SM_GUARD(free_reporter) struct reporter self = { 0 };
	SM_TRY(sm_copy_options("sm_report_opts", opts, sizeof(self.opts), &self.opts));
	SM_TRY(sm_copy_options("sm_callbacks", self.opts.callbacks, sizeof(self.callbacks),
			       &self.callbacks));
	SM_TRY(start(&self, recording));

	SM_GUARD(sm_sink_close) struct sm_sink sink;
	SM_TRY(sm_sink_open(path, fd, &sink));
	self.writer.printer.sink = &sink;
	SM_TRY(report_all(&self));
	return sm_sink_commit(&sink);
}
