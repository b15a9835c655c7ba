#include "pipeline/reading.h"

static struct sm_error *prepare_unwinding(struct sm_unwinding *unwinding,
					  const struct sm_recording *recording)
{
	if (unwinding->family == SM_FAMILY_UNKNOWN)
		unwinding->family = sm_family_named(recording->arch);
	return sm_modules_update(unwinding->modules);
}

struct sm_error *sm_reading_catch_up(struct sm_reading *reading)
{
	struct sm_recording *recording = &reading->scanner.stream->recording;
	struct sm_scene *scene = &reading->scene;
	const struct sm_scanner *scanner = &reading->scanner;
	if (!reading->start_is_known) {
		reading->start_is_known = sm_scanner_has_seen(scanner, scanner->first_sample_time);
		SM_TRY(sm_filter_start(scene->filter, recording->name, &recording->events,
				       scanner->first_sample_time));
	}
	if (scene->events.count != recording->events.count ||
	    scene->events.ids.count != recording->events.ids.count) {
		SM_TRY(sm_measures_update(&reading->tally.measures, recording,
					  scene->machine.profile));
		SM_TRY(sm_events_copy(&recording->events, &scene->events));
		sm_for_each(event, &scene->events) {
			reading->has_registers |= event->fields & SM_SAMPLE_REGS_USER;
			scene->machine.never_forgets |= event->is_off_cpu;
		}
	}
	/* Once an input has needed them, the modules must hear of every path to their binaries. */
	if (reading->has_registers || scene->unwinding.modules->files_seen)
		SM_TRY(prepare_unwinding(&scene->unwinding, recording));
	return NULL;
}

void sm_reading_retire(struct sm_reading *reading, uint64_t horizon)
{
	sm_history_retire(&reading->scene.machine.history, horizon);
	sm_deferred_retire(&reading->tally.deferred, horizon);
}
