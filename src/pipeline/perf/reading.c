#include "pipeline/perf/reading.h"

#include "base/parallel.h"

struct sm_error *sm_reading_start(struct sm_draft *draft, struct sm_record_reader *reader,
				  struct sm_joiner *joiner, struct sm_reading *ret)
{
	const struct sm_convert_opts *opts = &draft->opts;
	*ret = (struct sm_reading){
		.draft = draft,
		.scanner = sm_scanner_new(reader, opts->callbacks),
		.shared = { .filter = &draft->builder.filter,
			    .unwinding.tables = &draft->unwind_tables,
			    .location_lock = SM_BRIEF_LOCK },
		.tally = { &draft->builder, &ret->shared },
	};
	struct sm_machine *machine = &ret->shared.machine;
	ret->scanner.joiner = joiner;
	ret->scanner.strict = opts->strict;
	SM_TRY(sm_machine_init(draft->profile, &reader->recording, &sm_perf_rules, machine));
	draft->builder.origin = machine->catalog.origin;
	draft->builder.names_change = true;
	if (reader->recording.bundle)
		SM_TRY(sm_catalog_give_build_ids(&machine->catalog,
						 reader->recording.bundle->build_ids));
	SM_TRY(sm_catalog_give_build_ids(&machine->catalog, opts->build_ids));
	machine->jit.callbacks = opts->symbols != SM_SYMBOLS_NONE ? opts->callbacks : NULL;
	machine->jit.symfs = opts->symfs;
	SM_TRY(sm_scanner_step(&ret->scanner)); /* in pipe mode, the events come as records */
	return sm_reading_catch_up(ret);
}

void sm_reading_free(struct sm_reading *reading)
{
	sm_tally_free(&reading->tally);
	sm_events_free(&reading->shared.events);
	sm_machine_free(&reading->shared.machine);
	sm_scanner_free(&reading->scanner);
}

static struct sm_error *prepare_unwinding(struct sm_unwinding *unwinding,
					  const struct sm_recording *recording)
{
	if (unwinding->family == SM_FAMILY_UNKNOWN)
		unwinding->family = sm_family_named(recording->arch);
	return sm_unwind_tables_update(unwinding->tables);
}

struct sm_error *sm_reading_catch_up(struct sm_reading *reading)
{
	struct sm_recording *recording = &reading->scanner.reader->recording;
	struct sm_shared_state *shared = &reading->shared;
	const struct sm_scanner *scanner = &reading->scanner;
	if (!reading->start_is_known) {
		reading->start_is_known = sm_scanner_has_seen(scanner, scanner->first_sample_time);
		SM_TRY(sm_check_events(shared->filter, recording->name, &recording->events));
		sm_filter_start(shared->filter, (int64_t)scanner->first_sample_time);
	}
	if (shared->events.count != recording->events.count ||
	    shared->events.ids.count != recording->events.ids.count) {
		SM_TRY(sm_measures_update(&reading->tally.measures, recording,
					  shared->machine.profile));
		SM_TRY(sm_events_copy(&recording->events, &shared->events));
		sm_for_each(event, &shared->events) {
			reading->has_registers |= event->fields & SM_SAMPLE_REGS_USER;
			shared->machine.never_forgets |= event->is_off_cpu;
		}
	}
	if (reading->draft->builder.labeller.wants_fields)
		SM_TRY(sm_field_labels_update(&reading->tally.fields, recording,
					      &reading->draft->builder));
	/* Once an input has needed them, the unwind tables must hear of every path to their
	 * binaries. */
	if (reading->has_registers || shared->unwinding.tables->files_seen)
		SM_TRY(prepare_unwinding(&shared->unwinding, recording));
	return NULL;
}

void sm_reading_retire(struct sm_reading *reading, uint64_t horizon)
{
	sm_history_retire(&reading->shared.machine.history, horizon);
	sm_deferred_retire(&reading->tally.deferred, horizon);
}

struct sm_error *sm_reading_finish(struct sm_reading *reading)
{
	struct sm_machine *machine = &reading->shared.machine;
	SM_TRY(sm_reading_catch_up(reading));
	SM_TRY(sm_machine_finish(machine));
	return sm_recorded_names_add(&reading->draft->recorded, machine->catalog.origin,
				     sm_take(reading->scanner.reader->recording.simpleperf));
}
