/* The first pass over a report stream, for what it says last: its threads, files and names. */
#pragma once

#include "input/report/records.h"
#include "record/recording.h"

struct sm_report_thread {
	uint32_t key; /* its tid */
	uint32_t pid;
	const char *name;
};

struct sm_report_summary {
	SM_TABLE(struct sm_report_thread) threads;
	uint64_t lost;
};

/* Also gives `recording` its events, and its files with a symbol for each address that is used. */
struct sm_error *sm_report_summarize(struct sm_source *source, struct sm_recording *recording,
				     struct sm_report_summary *ret);
