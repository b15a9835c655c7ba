/*
 * The numbers of the perf format, from linux/perf_event.h and perf's perf.data-file-format.txt.
 * They stand here because a recording may be newer than the headers of the machine that reads it.
 */
#pragma once

#include <stdint.h>

enum sm_record_type {
	SM_RECORD_MMAP = 1,
	SM_RECORD_LOST = 2,
	SM_RECORD_COMM = 3,
	SM_RECORD_EXIT = 4,
	SM_RECORD_FORK = 7,
	SM_RECORD_SAMPLE = 9,
	SM_RECORD_MMAP2 = 10,
	SM_RECORD_LOST_SAMPLES = 13,
	SM_RECORD_SWITCH = 14,
	SM_RECORD_SWITCH_CPU_WIDE = 15,
	SM_RECORD_KSYMBOL = 17,
	SM_RECORD_CGROUP = 19,
	SM_RECORD_CALLCHAIN_DEFERRED = 22,

	/* From here on the recorder writes them, and they have no time. */
	SM_RECORD_FIRST_USER_TYPE = 64,
	SM_RECORD_ATTR = 64,
	SM_RECORD_EVENT_TYPE = 65,
	SM_RECORD_TRACING_DATA = 66,
	SM_RECORD_BUILD_ID = 67,
	SM_RECORD_FINISHED_ROUND = 68,
	SM_RECORD_AUXTRACE = 71,
	SM_RECORD_EVENT_UPDATE = 78,
	SM_RECORD_FEATURE = 80,
	SM_RECORD_COMPRESSED = 81,
	SM_RECORD_COMPRESSED2 = 83,

	/* simpleperf's own, which keep the upper half of their size in `misc`. */
	SM_RECORD_FIRST_PRIVATE_TYPE = 32768,
	SM_RECORD_KERNEL_SYMBOL = 32769,
	SM_RECORD_SPLIT = 32772,
	SM_RECORD_SPLIT_END = 32773,
	SM_RECORD_EVENT_ID = 32774,
	SM_RECORD_UNWINDING_RESULT = 32776,
};

enum {
	SM_RECORD_HEADER_SIZE = 8
};

enum sm_cpu_mode {
	SM_MODE_UNKNOWN,
	SM_MODE_KERNEL,
	SM_MODE_USER,
	SM_MODE_HYPERVISOR,
	SM_MODE_GUEST_KERNEL,
	SM_MODE_GUEST_USER,
	SM_MODE_MASK = 7,
};

/* Bits of a record's `misc`, whose meaning depends on its type. */
enum {
	SM_MISC_MAP_PARSE_TIMEOUT = 1 << 12,
	SM_MISC_MMAP_DATA = 1 << 13,
	SM_MISC_COMM_EXEC = 1 << 13,
	SM_MISC_FORK_SYNTHESIZED = 1 << 13,
	SM_MISC_SWITCH_OUT = 1 << 13,
	SM_MISC_MMAP_BUILD_ID = 1 << 14,
	SM_MISC_BUILD_ID_SIZE = 1 << 15,
	SM_MISC_LOST_BY_FILTER = 1 << 15,
};

enum sm_sample_field {
	SM_SAMPLE_IP = 1 << 0,
	SM_SAMPLE_TID = 1 << 1,
	SM_SAMPLE_TIME = 1 << 2,
	SM_SAMPLE_ADDR = 1 << 3,
	SM_SAMPLE_READ = 1 << 4,
	SM_SAMPLE_CALLCHAIN = 1 << 5,
	SM_SAMPLE_ID = 1 << 6,
	SM_SAMPLE_CPU = 1 << 7,
	SM_SAMPLE_PERIOD = 1 << 8,
	SM_SAMPLE_STREAM_ID = 1 << 9,
	SM_SAMPLE_RAW = 1 << 10,
	SM_SAMPLE_BRANCH_STACK = 1 << 11,
	SM_SAMPLE_REGS_USER = 1 << 12,
	SM_SAMPLE_STACK_USER = 1 << 13,
	SM_SAMPLE_WEIGHT = 1 << 14,
	SM_SAMPLE_DATA_SRC = 1 << 15,
	SM_SAMPLE_IDENTIFIER = 1 << 16,
	SM_SAMPLE_TRANSACTION = 1 << 17,
	SM_SAMPLE_REGS_INTR = 1 << 18,
	SM_SAMPLE_PHYS_ADDR = 1 << 19,
	SM_SAMPLE_AUX = 1 << 20,
	SM_SAMPLE_CGROUP = 1 << 21,
	SM_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SM_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SM_SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

enum sm_read_field {
	SM_READ_TIME_ENABLED = 1 << 0,
	SM_READ_TIME_RUNNING = 1 << 1,
	SM_READ_ID = 1 << 2,
	SM_READ_GROUP = 1 << 3,
	SM_READ_LOST = 1 << 4,
};

enum {
	SM_BRANCH_CALL_STACK = 1 << 11,
	SM_BRANCH_HW_INDEX = 1 << 17,
	SM_BRANCH_COUNTERS = 1 << 19,
};

enum {
	SM_REGS_ABI_32 = 1 << 0,
	SM_REGS_ABI_64 = 1 << 1,
};

/* Bit numbers in an attribute's flags. */
enum sm_attr_flag {
	SM_ATTR_INHERIT = 1,
	SM_ATTR_EXCLUDE_USER = 4,
	SM_ATTR_EXCLUDE_KERNEL = 5,
	SM_ATTR_FREQ = 10,
	SM_ATTR_PRECISE_IP = 15, /* two bits */
	SM_ATTR_SAMPLE_ID_ALL = 18,
	SM_ATTR_EXCLUDE_CALLCHAIN_KERNEL = 21,
	SM_ATTR_EXCLUDE_CALLCHAIN_USER = 22,
	SM_ATTR_COMM_EXEC = 24,
	SM_ATTR_USE_CLOCKID = 25,
	SM_ATTR_CONTEXT_SWITCH = 26,
	SM_ATTR_WRITE_BACKWARD = 27,
};

enum sm_event_type {
	SM_TYPE_HARDWARE,
	SM_TYPE_SOFTWARE,
	SM_TYPE_TRACEPOINT,
	SM_TYPE_CACHE,
	SM_TYPE_RAW,
	SM_TYPE_BREAKPOINT,
};

enum {
	SM_SOFTWARE_CPU_CLOCK = 0,
	SM_SOFTWARE_TASK_CLOCK = 1,
	SM_SOFTWARE_CONTEXT_SWITCHES = 3,
	SM_SOFTWARE_BPF_OUTPUT = 10,
};

/* `perf record --off-cpu` sums most samples up, and writes them last with made-up times. */
#define SM_OFF_CPU_EVENT "offcpu-time"
#define SM_OFF_CPU_FIRST_TIME (UINT64_MAX << 32)

/* Entries of a call chain that say whose addresses follow. */
#define SM_CONTEXT_HYPERVISOR ((uint64_t)-32)
#define SM_CONTEXT_KERNEL ((uint64_t)-128)
#define SM_CONTEXT_USER ((uint64_t)-512)
#define SM_CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define SM_CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define SM_CONTEXT_GUEST_USER ((uint64_t)-2560)
#define SM_CONTEXT_LOWEST ((uint64_t)-4095)

enum sm_feature {
	SM_FEATURE_BUILD_ID = 2,
	SM_FEATURE_OSRELEASE = 4,
	SM_FEATURE_VERSION = 5,
	SM_FEATURE_ARCH = 6,
	SM_FEATURE_CMDLINE = 11,
	SM_FEATURE_EVENT_DESC = 12,
	SM_FEATURE_DIR_FORMAT = 24,
	SM_FEATURE_CLOCK_DATA = 29,
	SM_FEATURE_FILE = 128, /* and those after it are simpleperf's */
	SM_FEATURE_META_INFO = 129,
	SM_FEATURE_FILE2 = 132,
	SM_FEATURE_INIT_MAP = 134,
	SM_FEATURE_COUNT = 256,
};

#define SM_KERNEL_PID UINT32_MAX

enum {
	SM_BUILD_ID_SIZE = 20
};
