/* From the events of a PerfDataProto to perf records. */
#pragma once

#include "base/packer.h"
#include "record/event.h"
#include "record/perf_proto.h"

/* What the events really have, which their attributes do not always tell. All zeros is new. */
struct sm_proto_survey {
	uint64_t fields; /* enum sm_sample_field */
	uint64_t latest_time;
	bool is_out_of_order;
};

void sm_proto_survey_add(struct sm_proto_survey *survey, const Sm__Quipper__Event *event);

/* All zeros is a new one. */
struct sm_retelling {
	struct sm_packer record, branches, reading;
};

void sm_retelling_free(struct sm_retelling *retelling);

/* Leaves `ret->data` alone if no profile needs the event. The record lasts until the next call. */
struct sm_error *sm_proto_retell(struct sm_retelling *retelling, const struct sm_events *events,
				 const Sm__Quipper__Event *event, struct sm_record *ret);

enum { SM_MD5_NAME_SIZE = 17 };

/* A name that is only an MD5 prefix is shown as that, in hex, which is written to `buffer`. */
const char *sm_proto_name(const char *name, uint64_t md5, char *buffer);
