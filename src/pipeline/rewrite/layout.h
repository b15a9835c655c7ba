/*
 * Where remapping puts each mapping. A first pass notes what the samples touch. Then every distinct
 * mapping gets a range of its own, the same in all processes, so no two ranges ever overlap.
 */
#pragma once

#include "process/space.h"
#include "profile/profile.h"
#include "record/abi.h"

struct sm_new_place {
	bool is_touched;
	uint64_t lowest, highest; /* positions */

	/* Once it is placed. `start` is 0 before, and `position` is that of `start`. */
	uint64_t start, position, length, offset;
	bool lost_anchor; /* a kernel image that no longer says where its first symbol is */
};

struct sm_placed_record {
	uint32_t mapping;
	bool is_touched;
};

enum sm_zone { SM_ZONE_32_BITS, SM_ZONE_FILES, SM_ZONE_ANONYMOUS, SM_ZONE_KERNEL, SM_ZONE_COUNT };

/* Ids and placements are the same in every pass over a recording. All zeros is a new one. */
struct sm_layout {
	SM_VEC(struct sm_new_place) by_mapping;
	SM_VEC(struct sm_placed_record) by_placement;
	bool touches_jitdump;
	uint64_t used[SM_ZONE_COUNT]; /* bytes */
};

void sm_layout_free(struct sm_layout *layout);

/* The first pass. */
struct sm_error *sm_layout_note(struct sm_layout *layout, const struct sm_extent *placed);
void sm_layout_touch(struct sm_layout *layout, const struct sm_extent *extent, uint64_t address);
void sm_layout_finish_survey(struct sm_layout *layout, const struct sm_profile *profile);

/* A range that overlaps no other. */
struct sm_error *sm_layout_reserve(struct sm_layout *layout, enum sm_zone zone, uint64_t length,
				   const char *file, uint64_t *ret);

/* The second pass. It fails if that meets a mapping that the first did not. */
struct sm_error *sm_layout_check(const struct sm_layout *layout, const struct sm_extent *placed,
				 const char *file);
struct sm_error *sm_layout_place(struct sm_layout *layout, const struct sm_profile *profile,
				 const struct sm_extent *placed, const char *file);
uint64_t sm_layout_address(const struct sm_layout *layout, const struct sm_extent *extent,
			   uint64_t address);
