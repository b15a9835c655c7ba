/*
 * Finding where records start again after damage. No format marks that, and one record that looks
 * right can be chance, so it takes several in a row.
 */
#pragma once

#include "base/buffered.h"

/*
 * The size of the record that starts at `bytes`, or 0 if none does. That may be above `size`, if
 * the part that is there looks right. It is asked at every byte, so its time must have a bound.
 */
typedef uint64_t sm_record_probe(void *context, const uint8_t *bytes, size_t size);

/* How far a search must see beyond a place to judge it. */
enum { SM_RESYNC_REACH = 128 << 10 };

/*
 * Moves `bytes` on to where records start. If none do, it gives false, and has moved over those
 * bytes that it could judge: all of them, if they are the input's last.
 */
bool sm_find_records(struct sm_cursor *bytes, bool are_last, sm_record_probe *probe, void *context);

/* Moves `input` on by at least one byte, to where records start or else to its end. */
struct sm_error *sm_skip_to_records(struct sm_buffered *input, sm_record_probe *probe,
				    void *context, bool *found);

/* Whether zeros run across the end of a record, which may have cost it its last value. */
static inline bool sm_ends_in_hole(const uint8_t *record, size_t size, size_t seen)
{
	return seen > size && !record[size] && !record[size - 1];
}
