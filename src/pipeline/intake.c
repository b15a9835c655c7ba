#include "pipeline/intake.h"

#include "pipeline/trace_import.h"

static bool needs_time_order(const struct sm_draft *draft, const struct sm_recording *recording)
{
	if (sm_off_cpu_applies(&recording->events))
		return true;
	/* Samples that carry their time make a time line. */
	if (draft->labeller.wanted >> SM_LABEL_TIMESTAMP & 1)
		return true;
	/* Counter readings are in order in the file, unless its buffers were written backwards. */
	sm_for_each(event, &recording->events)
		if (event->fields & SM_SAMPLE_READ && sm_event_has(event, SM_ATTR_WRITE_BACKWARD))
			return true;
	return false;
}

static struct sm_error *take_in_records(struct sm_draft *draft, struct sm_stream *stream,
					enum sm_driver driver)
{
	SM_GUARD(sm_reading_free) struct sm_reading reading = { 0 };
	SM_TRY(sm_refuse_trace_options(&draft->opts, stream->recording.name));
	SM_TRY(sm_reading_start(draft, stream, NULL, &reading));
	bool is_ordered = driver == SM_DRIVER_BEST ? needs_time_order(draft, &stream->recording)
						   : driver == SM_DRIVER_ORDERED;
	SM_TRY(is_ordered ? sm_drive_ordered(&reading) : sm_drive_summing(&reading));
	SM_TRY(sm_reading_finish(&reading));
	SM_TRY(sm_tally_finish(&reading.tally));
	draft->had_samples |= draft->profile->samples.count != 0;
	return sm_health_report(&reading.tally.health, &reading.scanner,
				reading.scene.machine.incomplete_processes);
}

static struct sm_error *take_in_trace(struct sm_draft *draft, struct sm_source *source)
{
	struct sm_trace_import import = { .opts = &draft->opts,
					  .profile = draft->profile,
					  .filter = &draft->filter,
					  .labeller = &draft->labeller,
					  .search = &draft->setup->search };
	draft->had_samples = true;
	return sm_import_trace(&import, source);
}

struct sm_error *sm_take_in(struct sm_draft *draft, struct sm_opened *input, enum sm_driver driver)
{
	switch (input->content) {
	case SM_CONTENT_RECORDS:
		return take_in_records(draft, input->stream, driver);
	default:
		return take_in_trace(draft, input->source);
	}
}
