/* The labels that come from the fields of a recording's tracepoints. */
#pragma once

#include "profile/builder.h"
#include "record/recording.h"
#include "record/sample.h"
#include "record/tracepoint.h"

/* A field, or one number of an array. */
struct sm_labelled_field {
	struct sm_tracepoint_field field;
	sm_string key;
};

struct sm_event_fields {
	SM_VEC_FIELDS(struct sm_labelled_field); /* those that were asked for */
	bool lacks_format, is_cut;
};

struct sm_offered_field {
	sm_string key;
};

/* For one recording. All zeros is a new one. */
struct sm_field_labels {
	SM_VEC(struct sm_event_fields) by_event;   /* empty unless fields were asked for */
	const uint8_t *tracing_data;		   /* that they came from */
	SM_TABLE(struct sm_offered_field) offered; /* the keys that could be asked for */
	struct sm_label labels[SM_MOST_FIELD_LABELS];
	struct sm_bytes hex;
};

void sm_field_labels_free(struct sm_field_labels *self);

/* Takes in the events and the formats that the recording has gained. */
struct sm_error *sm_field_labels_update(struct sm_field_labels *self,
					const struct sm_recording *recording,
					struct sm_builder *builder);

static inline bool sm_has_field_labels(const struct sm_field_labels *self,
				       const struct sm_event *event)
{
	return event->index < self->by_event.count && self->by_event.items[event->index].count;
}

/* Sets the fields of `ret`, which last until the next call. */
struct sm_error *sm_label_fields(struct sm_field_labels *self, struct sm_profile *profile,
				 const struct sm_event *event, struct sm_cursor payload,
				 struct sm_label_values *ret);

/* Warns of the fields that were asked for, but that the recording cannot give. */
struct sm_error *sm_field_labels_warn(const struct sm_field_labels *self,
				      const struct sm_recording *recording,
				      const struct sm_builder *builder);
