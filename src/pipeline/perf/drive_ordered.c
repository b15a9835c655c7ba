#include "pipeline/perf/replay.h"

struct sm_error *sm_drive_ordered(struct sm_reading *reading)
{
	SM_GUARD(sm_replay_free) struct sm_replay replay = { 0 };
	SM_TRY(sm_replay_start(reading, &replay));
	for (;;) {
		SM_TRY(sm_replay_next(&replay));
		if (!replay.record.data)
			return NULL;
		SM_TRY(sm_replay_resolve(&replay));
		SM_TRY(sm_tally_add(&reading->tally, &replay.batch));
	}
}
