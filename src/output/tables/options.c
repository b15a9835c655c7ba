#include "output/tables/options.h"

#include "base/options.h"

struct sm_error *sm_table_opts_init(const struct sm_table_opts *given, struct sm_table_opts *ret)
{
	SM_TRY(sm_copy_options("sm_table_opts", given, sizeof(*ret), ret));
	if ((unsigned)ret->style > SM_STYLE_CSV)
		return sm_error_usage("%d is not a style of table", ret->style);
	return (unsigned)ret->by > SM_BY_THREAD ? sm_error_usage("%d is not a grouping", ret->by)
						: NULL;
}
