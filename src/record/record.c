#include "record/record.h"

const char *sm_record_name(uint32_t type)
{
	static const char *const kernel[] = {
		"UNKNOWN",
		"MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
	};
	static const char *const recorder[] = {
		"HEADER_ATTR",
		"HEADER_EVENT_TYPE",
		"HEADER_TRACING_DATA",
		"HEADER_BUILD_ID",
		"FINISHED_ROUND",
		"ID_INDEX",
		"AUXTRACE_INFO",
		"AUXTRACE",
		"AUXTRACE_ERROR",
		"THREAD_MAP",
		"CPU_MAP",
		"STAT_CONFIG",
		"STAT",
		"STAT_ROUND",
		"EVENT_UPDATE",
		"TIME_CONV",
		"HEADER_FEATURE",
		"COMPRESSED",
		"FINISHED_INIT",
		"COMPRESSED2",
	};
	static const char *const simpleperf[] = {
		"UNKNOWN",   "KERNEL_SYMBOL", "DSO",	   "SYMBOL",	       "SPLIT",
		"SPLIT_END", "EVENT_ID",      "CALLCHAIN", "UNWINDING_RESULT", "TRACING_DATA",
	};

	if (type < SM_COUNT_OF(kernel))
		return kernel[type];
	if (type - SM_RECORD_FIRST_USER_TYPE < SM_COUNT_OF(recorder))
		return recorder[type - SM_RECORD_FIRST_USER_TYPE];
	if (type - SM_RECORD_FIRST_PRIVATE_TYPE < SM_COUNT_OF(simpleperf))
		return simpleperf[type - SM_RECORD_FIRST_PRIVATE_TYPE];
	return kernel[0];
}
