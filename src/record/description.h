/* Making what describes a recording: the reverse of event.h and features.h. */
#pragma once

#include "base/packer.h"
#include "record/recording.h"

/* A length, and then the text, as features have it. */
void sm_encode_string(struct sm_packer *packer, const char *text);

/* The event's attribute in `size` bytes: as recorded, but with the fields that `event` has now. */
void sm_encode_attr(struct sm_packer *packer, const struct sm_event *event, size_t size);

/* The size that holds the attribute of every event. */
size_t sm_attr_size(const struct sm_events *events);

/* The ids of one event. Returns how many. */
uint32_t sm_encode_ids(struct sm_packer *packer, const struct sm_events *events, uint32_t event);

void sm_encode_event_desc(struct sm_packer *packer, const struct sm_events *events);

/* An entry of the feature, and also a record of pipe mode. */
void sm_encode_build_id(struct sm_packer *packer, const struct sm_build_id_entry *entry);
