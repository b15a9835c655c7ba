/* Telling a simpleperf recording from one of Linux perf, and taking in its private parts. */
#pragma once

#include "record/recording.h"

/* To call once the features are read. It sets `simpleperf`, and the rules that go with it. */
struct sm_error *sm_recording_detect_simpleperf(struct sm_recording *recording,
						const struct sm_callbacks *callbacks);

/* Makes it a simpleperf recording, with nothing private in it yet. */
struct sm_error *sm_recording_adopt_simpleperf(struct sm_recording *recording);

/* Ignores all but the private records that describe the recording. */
struct sm_error *sm_recording_absorb_private(struct sm_recording *recording,
					     const struct sm_record *record);
