/* What the header of a perf.data would say about a session. */
#pragma once

#include "input/live/session.h"
#include "record/recording.h"

/* `ret` starts as zeros. */
struct sm_error *sm_session_describe(const struct sm_session *session, struct sm_recording *ret);
