/* Samples are nearly all of a profile, and protobuf-c would go through their numbers three times.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "output/pprof/pprof.pb-c.h"

/* Appends a profile of one sample. The ids of its locations are given from 0, and written from 1.
 */
struct sm_error *sm_pprof_pack_sample(const Sm__Pprof__Sample *sample, struct sm_bytes *out);
