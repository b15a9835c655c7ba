#include "pipeline/tables.h"

#include "base/options.h"
#include "output/tables/tables.h"

struct sm_error *sm_table_opts_init(const struct sm_table_opts *given, struct sm_table_opts *ret)
{
	SM_TRY(sm_copy_options("sm_table_opts", given, sizeof(*ret), ret));
	if ((unsigned)ret->style > SM_STYLE_CSV)
		return sm_error_usage("%d is not a style of table", ret->style);
	return (unsigned)ret->by > SM_BY_THREAD ? sm_error_usage("%d is not a grouping", ret->by)
						: NULL;
}

struct sm_error *sm_flush_to(struct sm_packer *out, int fd, bool if_full)
{
	struct sm_sink sink;
	SM_TRY(sm_sink_open(NULL, fd, &sink));
	return sm_flush(out, &sink, if_full);
}

struct sm_error *sm_print_top(const struct sm_profile *profile, int fd,
			      const struct sm_table_opts *given)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	struct sm_table_opts opts;
	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_put_top(&out, profile, &opts));
	return sm_flush_to(&out, fd, false);
}

struct sm_error *sm_print_diff(const struct sm_profile *before, const struct sm_profile *after,
			       int fd, const struct sm_table_opts *given, double *growth)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	struct sm_table_opts opts;
	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_put_diff(&out, before, after, &opts, growth ? growth : &(double){ 0 }));
	return sm_flush_to(&out, fd, false);
}

struct sm_error *sm_print_info(const struct sm_profile *profile, int fd,
			       const struct sm_table_opts *given)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	struct sm_table_opts opts;
	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_put_info(&out, profile, &opts));
	return sm_flush_to(&out, fd, false);
}
