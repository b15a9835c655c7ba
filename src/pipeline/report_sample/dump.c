#include "output/report/dump.h"
#include "base/callbacks.h"
#include "base/options.h"
#include "input/report/records.h"
#include "pipeline/intake/open.h"
#include <stackmill/report.h>

static struct sm_error *dump_records(struct sm_source *source, const struct sm_callbacks *callbacks,
				     struct sm_printer *printer)
{
	SM_GUARD(sm_report_records_free) struct sm_report_records records;
	SM_TRY(sm_report_records_start(source, &records));
	if (records.has_magic)
		sm_dump_header(printer);
	for (uint64_t samples = 0;;) {
		const Sm__Report__Record *record;
		uint64_t done, total;
		SM_TRY(sm_report_records_next(&records, &record));
		if (!record)
			return NULL;
		sm_dump_record(printer, record, &samples);
		SM_TRY(sm_printer_flush(printer, false));
		sm_source_progress(source, records.input.offset, &done, &total);
		SM_TRY(sm_progress(callbacks, SM_STAGE_READING, done, total));
	}
}

struct sm_error *sm_report_dump(const struct sm_input *report, const char *path, int fd,
				const struct sm_report_opts *given)
{
	struct sm_report_opts opts;
	struct sm_callbacks callbacks;
	struct sm_input input;
	SM_TRY(sm_copy_options("sm_report_opts", given, sizeof(opts), &opts));
	SM_TRY(sm_copy_options("sm_callbacks", opts.callbacks, sizeof(callbacks), &callbacks));
	SM_TRY(sm_copy_options("sm_input", report, sizeof(input), &input));

	SM_GUARD(sm_source_close_at) struct sm_source *source = NULL;
	SM_TRY(sm_open_source(&input, &source));
	SM_GUARD(sm_sink_close) struct sm_sink sink;
	SM_TRY(sm_sink_open(path, fd, &sink));
	SM_GUARD(sm_printer_free) struct sm_printer printer = { .sink = &sink };

	/* What came before a fault helps to find it. */
	struct sm_error *err = dump_records(source, &callbacks, &printer),
			*unwritten = sm_printer_flush(&printer, true);
	if (err)
		sm_error_free(unwritten);
	SM_TRY(err ? err : unwritten);
	return sm_sink_commit(&sink);
}
