#include "base/callbacks.h"
#include "base/options.h"
#include "base/parallel.h"
#include "output/firefox/writer.h"
#include "output/flame/flame.h"
#include "output/folded/writer.h"
#include "output/pprof/writer.h"
#include "output/sqlite/writer.h"

typedef struct sm_error *format_writer(const struct sm_profile *profile,
				       const struct sm_value_view *view,
				       const struct sm_write_opts *opts, struct sm_sink *sink);

static format_writer *const writers[] = {
	[SM_FORMAT_PPROF] = sm_write_pprof,	[SM_FORMAT_FOLDED] = sm_write_folded,
	[SM_FORMAT_HTML] = sm_write_html,	[SM_FORMAT_SVG] = sm_write_svg,
	[SM_FORMAT_FIREFOX] = sm_write_firefox, [SM_FORMAT_SQLITE] = sm_write_sqlite,
};

/* Writes to `path`, or if that is NULL to `fd`. */
static struct sm_error *write_profile(const struct sm_profile *profile, const char *path, int fd,
				      const struct sm_write_opts *given)
{
	struct sm_write_opts opts;
	struct sm_callbacks callbacks;
	SM_TRY(sm_copy_options("sm_write_opts", given, sizeof(opts), &opts));
	SM_TRY(sm_copy_options("sm_callbacks", opts.callbacks, sizeof(callbacks), &callbacks));
	opts.callbacks = &callbacks;
	opts.threads = sm_thread_count(opts.threads);
	if ((unsigned)opts.format >= SM_COUNT_OF(writers))
		return sm_error_usage("%d is not an output format", opts.format);

	if (opts.baseline && opts.format != SM_FORMAT_HTML && opts.format != SM_FORMAT_SVG)
		return sm_error_usage("only a flame graph can have a baseline");

	SM_GUARD(sm_value_view_free) struct sm_value_view view;
	SM_TRY(sm_value_view_init(profile, opts.event, opts.weight, &view));
	SM_GUARD(sm_sink_close)
	struct sm_sink sink;
	SM_TRY(sm_sink_open(path, fd, &sink));
	SM_TRY(writers[opts.format](profile, &view, &opts, &sink));
	SM_TRY(sm_progress(&callbacks, SM_STAGE_WRITING, 1, 1));
	return sm_sink_commit(&sink);
}

struct sm_error *sm_profile_write(const struct sm_profile *profile, const char *path,
				  const struct sm_write_opts *opts)
{
	return write_profile(profile, path, -1, opts);
}

struct sm_error *sm_profile_write_fd(const struct sm_profile *profile, int fd,
				     const struct sm_write_opts *opts)
{
	return write_profile(profile, NULL, fd, opts);
}
