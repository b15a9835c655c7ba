/* Naming locations from the symbols that simpleperf puts in a recording. */
#pragma once

#include "record/simpleperf.h"
#include "symbols/android/proguard.h"
#include "symbols/kernel/kallsyms.h"
#include "symbols/names/batch.h"

struct sm_recorded_origin {
	struct sm_simpleperf *simpleperf; /* NULL for another kind of input */
	struct sm_kallsyms kallsyms;
};

/* All zeros is an empty one. */
struct sm_recorded_names {
	SM_VEC(struct sm_recorded_origin) origins;
	struct sm_proguard proguard;
};

void sm_recorded_names_free(struct sm_recorded_names *recorded);

/* Takes `simpleperf` over, also on failure. */
struct sm_error *sm_recorded_names_add(struct sm_recorded_names *recorded, uint32_t origin,
				       struct sm_simpleperf *simpleperf);

/* NULL unless the file is from a simpleperf recording. */
const struct sm_simpleperf *sm_simpleperf_of_file(const struct sm_recorded_names *recorded,
						  const struct sm_file *file);

/* Names what a batch's own source has left unnamed, and restores obfuscated Java names. */
struct sm_error *sm_name_from_recording(const struct sm_recorded_names *recorded,
					struct sm_location_batch *batch);
/* Without their signatures, a method's interpreted, JIT and compiled code have one name. */
struct sm_error *sm_restore_java_names(const struct sm_proguard *proguard, struct sm_names *names);
