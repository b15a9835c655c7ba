/*
 * What an input turned out to lack. Readers note it and go on, and whoever drives them reports it
 * once. Noting cannot fail: the texts are borrowed, and must outlive it.
 */
#pragma once

#include "base/error.h"
#include <stackmill/common.h>

struct sm_hole {
	const char *file, *cause;
	uint64_t offset, size;
	bool is_insertion; /* it came between records, and cost none */
};

struct sm_cut {
	const char *file, *cause; /* as in "the trace is cut short"; NULL if it is not */
	uint64_t offset;	  /* of the end of the last whole record, or SM_NO_OFFSET */
	bool of_layer;		  /* a compressed layer ended before its checksum */
};

enum { SM_HOLES_KEPT = 4 };

/* All zeros is a whole input. */
struct sm_damage {
	struct sm_hole holes[SM_HOLES_KEPT]; /* the first ones */
	uint64_t hole_count, skipped_bytes;
	bool lost_records;
	bool in_description; /* of a recording, which costs no samples and has its own warning */
	struct sm_cut cut;
};

static inline bool sm_is_damaged(const struct sm_damage *damage)
{
	return damage->hole_count || damage->in_description;
}

void sm_note_hole(struct sm_damage *damage, struct sm_hole hole);

/* The first one counts. */
static inline void sm_note_cut(struct sm_damage *damage, struct sm_cut cut)
{
	cut.of_layer |= damage->cut.of_layer;
	damage->cut = damage->cut.cause ? damage->cut : cut;
	damage->cut.of_layer = cut.of_layer;
}

/* Where the input `name` is damaged and, after a last colon, how much. NULL without memory. */
char *sm_describe_holes(const struct sm_damage *damage, const char *name);

/* Fails unless the input is whole so far. */
struct sm_error *sm_refuse_damage(const struct sm_damage *damage, const char *name);

/* For the end of an input: one warning, or with `strict` an error. */
struct sm_error *sm_tell_of_damage(const struct sm_damage *damage, const char *name, bool strict,
				   const struct sm_callbacks *callbacks);
