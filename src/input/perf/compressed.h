/*
 * The records inside compressed ones. One zstd stream runs through all of those, and inner records
 * straddle them. It has no checksum, and damage unpacks to a shuffle of earlier records. So none
 * is given until all that were unpacked with it have been checked. And since any block may copy
 * from those before it, a stream is lost from its first damage on.
 */
#pragma once

#include "base/damage.h"
#include "base/zstd.h"
#include "input/perf/shape.h"
#include "input/perf/window.h"

/* Set the first two members, and leave the rest zero. */
struct sm_compressed {
	struct sm_shapes *shapes;
	struct sm_damage *damage;

	struct sm_zstd zstd;
	ZSTD_inBuffer packed;  /* what is left of the latest compressed record */
	uint64_t offset, size; /* of all of that */
	bool has_more, is_lost;
	bool has_zeros;	     /* a long run of them, in what is owed */
	struct sm_hole owed; /* the compressed records that have not given all they hold */

	struct sm_window unpacked;
	size_t checked; /* bytes of whole records, from its position on */
};

void sm_compressed_free(struct sm_compressed *compressed);

/* `record` must last while `has_more` does. */
void sm_compressed_add(struct sm_compressed *compressed, const struct sm_record *record);

/* Gives the next inner record, or clears `has_more` if that takes another compressed one. */
struct sm_error *sm_compressed_next(struct sm_compressed *compressed, struct sm_record *ret);

/* To call after a hole was noted among the outer records. */
void sm_compressed_lose(struct sm_compressed *compressed);

/* Whether the stream could end here. */
bool sm_compressed_is_settled(const struct sm_compressed *compressed);
