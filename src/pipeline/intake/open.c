#include "pipeline/intake/open.h"

#include "base/options.h"
#include "input/perf/reader.h"
#include "input/perf_proto/reader.h"
#include "input/perfetto/reader.h"
#include "input/pprof/reader.h"
#include "input/report/reader.h"
#include "input/report/records.h"
#include <ctype.h>
#include <sys/stat.h>

#define DATABASE_MAGIC "SQLite format 3"

struct sm_error *sm_open_source(const struct sm_input *given, struct sm_source **ret)
{
	struct sm_input copy, *input = &copy;
	SM_TRY(sm_copy_options("sm_input", given, sizeof(copy), &copy));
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

/* What is wrong with a file that is easy to mistake for an input; else NULL. */
static const char *explain_mistake(const struct sm_source *source)
{
	if (!source->head_size)
		return "it is empty; make a recording with `perf record -g PROGRAM`";
	if (starts_with(source, "PERFFILE"))
		return "it is a recording of perf 3.1 or older, which is not supported";
	if (source->head_size < 8 && memcmp(source->head, "PERFILE2", source->head_size) == 0)
		return "the file ends inside its header";
	if (starts_with(source, "\177ELF"))
		return "it is a program, not a recording; make one with `perf record -g PROGRAM`";
	if (starts_with(source, "\xff\xfe") || starts_with(source, "\xfe\xff"))
		return "it is UTF-16 text; save folded stacks as UTF-8, as `iconv -f UTF-16 -t UTF-8` does";
	return NULL;
}

/* Gives NULL unless the input is a folder. */
static struct sm_error *folder_of(const struct sm_input *given, const char **ret)
{
	struct sm_input input;
	struct stat status;
	SM_TRY(sm_copy_options("sm_input", given, sizeof(input), &input));
	bool is_folder = input.kind == SM_INPUT_PATH && input.path &&
			 stat(input.path, &status) == 0 && S_ISDIR(status.st_mode);
	*ret = is_folder ? input.path : NULL;
	return NULL;
}

/* Formats with a magic number come first, and then the others from the strictest on. */
static struct sm_error *open_content(const struct sm_callbacks *callbacks, struct sm_opened *opened)
{
	const struct sm_source *source = opened->source;
	if (sm_perf_recognizes(source))
		return sm_perf_open(sm_take(opened->source), callbacks, &opened->reader);
	if (sm_report_recognizes(source))
		return sm_report_open(sm_take(opened->source), callbacks, &opened->reader);
	if (explain_mistake(source))
		return sm_error_bad_data(source->name, 0, "%s", explain_mistake(source));
	if (starts_with(source, DATABASE_MAGIC))
		opened->content = SM_CONTENT_DATABASE;
	else if (looks_like_text(source))
		opened->content = SM_CONTENT_FOLDED;
	else if (sm_pprof_recognizes(source))
		opened->content = SM_CONTENT_PPROF;
	else if (sm_perf_proto_recognizes(source))
		return sm_perf_proto_open(sm_take(opened->source), callbacks, &opened->reader);
	else if (sm_trace_recognizes(source))
		opened->content = SM_CONTENT_TRACE;
	else
		return sm_error_bad_data(
			source->name, 0,
			"it is not a perf recording, a trace or a profile; make one with `perf record -g PROGRAM`");
	return NULL;
}

struct sm_error *sm_open_input(const struct sm_input *input, const struct sm_callbacks *callbacks,
			       struct sm_opened *ret)
{
	const char *folder;
	SM_TRY(folder_of(input, &folder));
	if (folder)
		return sm_perf_open_folder(folder, callbacks, &ret->reader);
	SM_TRY(sm_open_source(input, &ret->source));
	return open_content(callbacks, ret);
}

void sm_opened_close(struct sm_opened *opened)
{
	sm_record_reader_close_at(&opened->reader);
	sm_source_close(opened->source);
}

struct sm_error *sm_open_if_database(const struct sm_input *given, struct sm_source **ret)
{
	struct sm_input input;
	struct stat status;
	SM_TRY(sm_copy_options("sm_input", given, sizeof(input), &input));
	bool is_file = (input.kind == SM_INPUT_FD ? fstat(input.fd, &status)
			: input.path		  ? stat(input.path, &status)
						  : -1) == 0 &&
		       S_ISREG(status.st_mode);
	if (!is_file && input.kind != SM_INPUT_MEMORY)
		return NULL;
	SM_TRY(sm_open_source(given, ret));
	if (!starts_with(*ret, DATABASE_MAGIC))
		sm_source_close(sm_take(*ret));
	return NULL;
}

static struct sm_error *take_reader(struct sm_opened *opened, struct sm_record_reader **ret)
{
	if (opened->reader) {
		*ret = sm_take(opened->reader);
		return NULL;
	}
	return sm_error_mismatch(
		opened->source->name,
		"it is %s, which has no perf records; `stackmill convert` reads it",
		opened->content == SM_CONTENT_TRACE ? "a Perfetto trace" : "a finished profile");
}

struct sm_error *sm_open_recording(const struct sm_input *input,
				   const struct sm_callbacks *callbacks,
				   struct sm_record_reader **ret)
{
	SM_GUARD(sm_opened_close) struct sm_opened opened = { 0 };
	SM_TRY(sm_open_input(input, callbacks, &opened));
	return take_reader(&opened, ret);
}

struct sm_error *sm_rereadable_init(const struct sm_input *input, struct sm_rereadable *ret)
{
	SM_TRY(folder_of(input, &ret->folder));
	if (ret->folder)
		return NULL;
	SM_TRY(sm_open_source(input, &ret->source));
	return sm_source_spool(ret->source);
}

struct sm_error *sm_rereadable_open(const struct sm_rereadable *recording,
				    const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret)
{
	SM_GUARD(sm_opened_close) struct sm_opened opened = { 0 };
	if (recording->folder)
		return sm_perf_open_folder(recording->folder, callbacks, ret);
	SM_TRY(sm_source_share(recording->source, &opened.source));
	SM_TRY(open_content(callbacks, &opened));
	return take_reader(&opened, ret);
}

void sm_rereadable_free(struct sm_rereadable *recording)
{
	sm_source_close(recording->source);
}
