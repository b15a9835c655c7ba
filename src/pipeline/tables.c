#include "output/tables/options.h"

#include "output/tables/tables.h"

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
