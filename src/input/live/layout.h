/* The fields that every event of the recorder has, so that its records are read without it. */
#pragma once

#include "input/live/system.h"
#include "record/record.h"

#if defined(__x86_64__)
#define SM_USER_REGISTERS UINT64_C(0xff01ff) /* without flags and segments */
#elif defined(__i386__)
#define SM_USER_REGISTERS UINT64_C(0x1ff)
#elif defined(__aarch64__)
#define SM_USER_REGISTERS UINT64_C(0x1ffffffff)
#elif defined(__arm__)
#define SM_USER_REGISTERS UINT64_C(0xffff)
#else
#define SM_USER_REGISTERS UINT64_C(0) /* no unwinder, so only frame pointers */
#endif

/* The call chain follows, and then perhaps the registers and the stack copy. */
struct sm_sample_head {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, unused;
	uint64_t period;
};

/* The end of any other record. */
struct sm_trailer {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, unused;
	uint64_t id; /* of the event that we opened, also if a new thread inherited it */
};

/* What all attributes start from. Events share a buffer only if they share a clock. */
static inline struct perf_event_attr sm_attr_of_nothing(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER5, /* perf refuses a file with a newer one than its own */
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_CALLCHAIN,
		.exclude_kernel = 1,
		.exclude_callchain_kernel = 1, /* new kernels ask for privileges without it */
		.exclude_hv = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

/* Who and when, for a record of any type. */
static inline struct sm_trailer sm_stamp_of(const struct sm_record *record)
{
	struct sm_trailer stamp;
	struct sm_sample_head head;
	if (record->type != SM_RECORD_SAMPLE) {
		memcpy(&stamp, record->data + record->size - sizeof(stamp), sizeof(stamp));
		return stamp;
	}
	memcpy(&head, record->data, sizeof(head));
	return (struct sm_trailer){ head.pid, head.tid, head.time, head.cpu, .id = head.id };
}

#define SM_LIVE_NAME "the recording"

static inline struct sm_record sm_record_at(const uint8_t *data)
{
	struct sm_record record = { .file = SM_LIVE_NAME, .offset = SM_NO_OFFSET };
	sm_record_read_header(&record, data);
	return record;
}
