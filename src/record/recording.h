/*
 * What a recording says about itself: its events, its features and its table of build ids. In
 * pipe mode these arrive as records, so it grows while the recording is read.
 */
#pragma once

#include "base/arena.h"
#include "base/bundle.h"
#include "base/damage.h"
#include "record/change.h"
#include "record/event.h"
#include "record/simpleperf.h"
#include "record/time_conv.h"

struct sm_build_id_entry {
	const char *path;
	struct sm_build_id id;
	bool kernel;
};

/* The name of an event, as recordings had it before EVENT_DESC. */
struct sm_event_type_name {
	uint64_t config;
	const char *name;
};

struct sm_recording {
	const char *name;
	bool swap;
	int64_t modified;	  /* of its file, in seconds, or 0 */
	const char *kallsyms;	  /* the path of a copy that came with it, or NULL */
	struct sm_bundle *bundle; /* held; NULL unless it is in an archive, or going into one */
	struct sm_events events;
	SM_VEC(struct sm_event_type_name) type_names;
	SM_VEC(struct sm_build_id_entry) build_ids;
	struct sm_cursor features[SM_FEATURE_COUNT]; /* as recorded; `data` is NULL if absent */

	/* From the features; NULL or 0 if absent. */
	const char *release, *arch, *version, *command;
	uint64_t wall_clock_offset; /* to add to a recorded time */
	struct sm_time_conv time_conv;

	struct sm_simpleperf *simpleperf; /* NULL if Linux perf made it */
	bool rounds_are_void;	 /* FINISHED_ROUND promises nothing about this one's order */
	struct sm_damage damage; /* complete once the last record has been read */
	/* It is being made. Its records are in order, a round ends wherever it has to wait, and a
	 * build id holds only for the mapping that has it. */
	bool is_live;
	struct sm_arena arena;
};

void sm_recording_free(struct sm_recording *recording);

/* Copies the attribute. `file` and `offset` say where it lies. */
struct sm_error *sm_recording_add_event(struct sm_recording *recording, struct sm_cursor attr,
					struct sm_cursor ids, const char *file, uint64_t offset);

struct sm_error *sm_recording_add_type_name(struct sm_recording *recording, struct sm_cursor entry);

/* Takes in what a record of the recorder says about the recording, and ignores other types. */
struct sm_error *sm_recording_absorb(struct sm_recording *recording, const struct sm_record *record,
				     const struct sm_callbacks *callbacks);

/* Gives a name to every event that has none yet. */
struct sm_error *sm_recording_name_events(struct sm_recording *recording);
