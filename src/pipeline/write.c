#include "base/callbacks.h"
#include "base/options.h"
#include "base/parallel.h"
#include "pipeline/outputs.h"
#include "profile/comparison.h"

/* Writes to `memory` if that is given, else to `path`, or if that is NULL too to `fd`. */
static struct sm_error *write_profile(const struct sm_profile *profile, struct sm_bytes *memory,
				      const char *path, int fd, const struct sm_write_opts *given)
{
	struct sm_write_opts opts;
	struct sm_callbacks callbacks;
	const struct sm_output_format *format;

	SM_TRY(sm_copy_options("sm_write_opts", given, sizeof(opts), &opts));
	SM_TRY(sm_copy_options("sm_callbacks", opts.callbacks, sizeof(callbacks), &callbacks));
	opts.callbacks = &callbacks;
	opts.threads = sm_thread_count(opts.threads);
	SM_TRY(sm_find_output_format(opts.format, &format));
	if (opts.baseline && !format->info.takes_baseline)
		return sm_error_usage("only a flame graph can have a baseline");

	/* A baseline of folded stacks has a say in which value is shown. */
	SM_GUARD(sm_comparison_free) struct sm_comparison sides = { 0 };
	SM_TRY(opts.baseline ? sm_compare(opts.baseline, profile, opts.event, opts.weight,
					  opts.normalize, &sides)
			     : sm_value_view_init(profile, opts.event, opts.weight, &sides.after));

	SM_GUARD(sm_sink_close) struct sm_sink sink = { "(memory)", -1, .memory = memory };
	if (!memory)
		SM_TRY(sm_sink_open(path, fd, &sink));
	SM_TRY(format->write(profile, &sides.after, &opts, &sink));
	SM_TRY(sm_progress(&callbacks, SM_STAGE_WRITING, 1, 1));
	return sm_sink_commit(&sink);
}

struct sm_error *sm_profile_write(const struct sm_profile *profile, const char *path,
				  const struct sm_write_opts *opts)
{
	return write_profile(profile, NULL, path, -1, opts);
}

struct sm_error *sm_profile_write_fd(const struct sm_profile *profile, int fd,
				     const struct sm_write_opts *opts)
{
	return write_profile(profile, NULL, NULL, fd, opts);
}

struct sm_error *sm_profile_write_memory(const struct sm_profile *profile,
					 const struct sm_write_opts *opts, void **ret,
					 size_t *ret_size)
{
	SM_AUTO_VEC struct sm_bytes bytes = { 0 };
	SM_TRY(write_profile(profile, &bytes, NULL, -1, opts));
	SM_TRY_ALLOC(sm_vec_push(&bytes, '\0'));
	*ret_size = bytes.count - 1;
	*ret = sm_take(bytes.items);
	return NULL;
}
