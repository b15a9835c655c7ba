/* Reading a recording's features. Samples do not depend on them, so damage is only a warning. */
#pragma once

#include "record/recording.h"

/* A length, and then the text. */
struct sm_text sm_feature_string(struct sm_cursor *cur);

/* `data` must live in the recording's arena. */
struct sm_error *sm_recording_add_feature(struct sm_recording *recording, enum sm_feature feature,
					  const uint8_t *data, size_t size,
					  const struct sm_callbacks *callbacks);

/* Reads the body of one entry of the build-id table, or fails the cursor. */
struct sm_error *sm_recording_add_build_id(struct sm_recording *recording, struct sm_cursor *body,
					   uint16_t misc);

/* Takes names and ids from EVENT_DESC, which in pipe mode may come before the events. */
struct sm_error *sm_recording_apply_event_desc(struct sm_recording *recording);
