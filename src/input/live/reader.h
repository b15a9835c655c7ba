/* The next interval of a session, as a recording of its own. */
#pragma once

#include "input/live/session.h"
#include "record/reader.h"

/* `keeps_jitdumps` is for a recording that is named later, when those files are complete.
 * Otherwise they serve as perf maps. */
struct sm_error *sm_live_open(struct sm_session *session, bool keeps_jitdumps,
			      struct sm_record_reader **ret);
