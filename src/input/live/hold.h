/* Opening each file as soon as it is mapped, and letting go once no process has it. */
#pragma once

#include "input/live/census.h"
#include "symbols/find/held.h"

/* For the records from `first` on. Each mapping is given its file's build id, in place. */
struct sm_error *sm_hold_mapped_files(struct sm_held_files *held, struct sm_bytes *records,
				      size_t first);

/* Keeps only what the census still has, and what was mapped at `since` or later. */
struct sm_error *sm_release_unmapped_files(struct sm_held_files *held,
					   const struct sm_census *census, uint64_t since);
