#include "pipeline/open_input.h"

#include "input/perf/reader.h"
#include "input/perfetto/reader.h"
#include "input/report/reader.h"
#include "input/report/records.h"
#include <ctype.h>
#include <sys/stat.h>

struct sm_error *sm_open_source(const struct sm_input *input, struct sm_source **ret)
{
	switch (input->kind) {
	case SM_INPUT_PATH:
		return input->path ? sm_source_open(input->path, ret)
				   : sm_error_usage("an input has no path");
	case SM_INPUT_FD:
		return sm_source_open_fd(input->fd, input->path ? input->path : "(descriptor)",
					 ret);
	case SM_INPUT_MEMORY:
		return sm_source_open_memory(input->data, input->data_size,
					     input->path ? input->path : "(memory)", ret);
	default:
		return sm_error_usage("%d is not a kind of input", input->kind);
	}
}

static bool starts_with(const struct sm_source *source, const char *magic)
{
	return source->head_size >= strlen(magic) &&
	       memcmp(source->head, magic, strlen(magic)) == 0;
}

static bool looks_like_text(const struct sm_source *source)
{
	for (size_t i = 0; i < source->head_size; i++)
		if (source->head[i] < ' ' && !isspace(source->head[i]) && source->head[i] != '\x1b')
			return false;
	return true;
}

static const char *explain_unknown(const struct sm_source *source)
{
	if (!source->head_size)
		return "it is empty; make a recording with `perf record -g PROGRAM`";
	if (starts_with(source, "PERFFILE"))
		return "it is a recording of perf 3.1 or older, which is not supported";
	if (source->head_size < 8 && memcmp(source->head, "PERFILE2", source->head_size) == 0)
		return "the file ends inside its header";
	if (starts_with(source, "\177ELF"))
		return "it is a program, not a recording; make one with `perf record -g PROGRAM`";
	if (looks_like_text(source))
		return "it is text, not a recording; give the perf.data that `perf record -g PROGRAM` writes, and not the output of `perf script` or `perf report`";
	return "it is not a perf recording; make one with `perf record -g PROGRAM`";
}

struct sm_error *sm_open_stream_or_trace(const struct sm_input *input,
					 const struct sm_callbacks *callbacks,
					 struct sm_source **trace, struct sm_stream **ret)
{
	struct stat status;
	if (input->kind == SM_INPUT_PATH && input->path && stat(input->path, &status) == 0 &&
	    S_ISDIR(status.st_mode))
		return sm_perf_open_folder(input->path, callbacks, ret);

	struct sm_source *source;
	SM_TRY(sm_open_source(input, &source));
	if (sm_perf_recognizes(source))
		return sm_perf_open(source, callbacks, ret);
	if (sm_report_recognizes(source))
		return sm_report_open(source, callbacks, ret);
	if (!looks_like_text(source) && sm_trace_recognizes(source)) {
		*trace = source;
		return NULL;
	}
	struct sm_error *err = sm_error_bad_data(source->name, 0, "%s", explain_unknown(source));
	sm_source_close(source);
	return err;
}

struct sm_error *sm_open_input(const struct sm_input *input, const struct sm_callbacks *callbacks,
			       struct sm_stream **ret)
{
	struct sm_source *trace = NULL;
	SM_TRY(sm_open_stream_or_trace(input, callbacks, &trace, ret));
	if (!trace)
		return NULL;
	struct sm_error *err = sm_error_mismatch(
		trace->name,
		"it is a Perfetto trace, which has no perf records; `stackmill convert` reads it");
	sm_source_close(trace);
	return err;
}
