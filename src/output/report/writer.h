/* The output of report-sample, as text or as the protobuf stream. */
#pragma once

#include "output/report/dump.h"
#include "symbols/android/simpleperf_frames.h"

struct sm_unwinding_result {
	uint64_t error, address, stack_end;
};

struct sm_reported_sample {
	uint64_t time, period;
	uint32_t tid, event;
	bool has_unwinding_result;
	struct sm_unwinding_result unwinding_result;
	uint32_t depth;
	const struct sm_simpleperf_frame *frames; /* leaf first */
};

/* The symbols of one file that written samples have used. */
struct sm_written_file {
	const struct sm_simpleperf_file *key;
	SM_VEC(const char *) shown, raw;
};

struct sm_written_symbol {
	const struct sm_simpleperf_symbol *key;
	uint32_t id_plus_one;
};

/* The members up to `show_execution_type` are to be set; the rest start as zeros. */
struct sm_report_writer {
	struct sm_printer printer;
	bool protobuf, show_execution_type;

	const Sm__Report__MetaInfo *meta;
	uint64_t samples;
	SM_TABLE(struct sm_written_file) files;
	SM_TABLE(struct sm_written_symbol) symbols;
	SM_VEC(Sm__Report__Frame) frames;
	SM_VEC(Sm__Report__Frame *) pointers;
};

void sm_report_writer_free(struct sm_report_writer *writer);

/* In this order, with any number of samples and switches, and of threads. `meta` is borrowed. */
struct sm_error *sm_report_write_start(struct sm_report_writer *writer,
				       const Sm__Report__MetaInfo *meta);
struct sm_error *sm_report_write_sample(struct sm_report_writer *writer,
					const struct sm_reported_sample *sample,
					const char *thread_name);
struct sm_error *sm_report_write_switch(struct sm_report_writer *writer, bool on, uint64_t time,
					uint32_t tid);
struct sm_error *sm_report_write_totals(struct sm_report_writer *writer, uint64_t lost);
struct sm_error *sm_report_write_thread(struct sm_report_writer *writer, uint32_t pid, uint32_t tid,
					const char *name);
struct sm_error *sm_report_write_end(struct sm_report_writer *writer);
