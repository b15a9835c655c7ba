/* What the reader and the writer of PerfDataProto must agree on. */
#pragma once

#include "record/abi.h"
#include "record/perf_data.pb-c.h"

/* The fields of a sample that the format has room for. */
#define SM_PROTO_SAMPLE_FIELDS                                                    \
	(((uint64_t)SM_SAMPLE_WEIGHT_STRUCT * 2 - 1) &                            \
	 ~(uint64_t)(SM_SAMPLE_RAW | SM_SAMPLE_REGS_USER | SM_SAMPLE_STACK_USER | \
		     SM_SAMPLE_REGS_INTR | SM_SAMPLE_AUX))

uint64_t sm_proto_flags(const Sm__Quipper__Attr *attr);
void sm_proto_set_flags(Sm__Quipper__Attr *attr, uint64_t flags);

/* Where a feature that is one string belongs, or NULL for the other features. */
Sm__Quipper__Text **sm_proto_string(Sm__Quipper__Strings *strings, unsigned feature);
