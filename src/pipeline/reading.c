#include "pipeline/reading.h"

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
	if (scene->events.count == recording->events.count)
		return NULL;
	SM_TRY(sm_measures_update(&reading->tally.measures, recording, scene->machine.profile));
	sm_for_each(event, &recording->events)
		scene->machine.never_forgets |= event->is_off_cpu;
	return sm_events_copy(&recording->events, &scene->events);
}

void sm_reading_retire(struct sm_reading *reading, uint64_t horizon)
{
	sm_history_retire(&reading->scene.machine.history, horizon);
	sm_deferred_retire(&reading->tally.deferred, horizon);
}
