#include "output/tables/options.h"

#include "base/options.h"

struct sm_error *sm_table_opts_init(const struct sm_table_opts *given, struct sm_table_opts *ret)
{
	SM_TRY(sm_copy_options("sm_table_opts", given, sizeof(*ret), ret));
	if ((unsigned)ret->style > SM_STYLE_CSV)
		return sm_error_usage("%d is not a style of table", ret->style);
	if ((unsigned)ret->by > SM_BY_ADDRESS)
		return sm_error_usage("%d is not a grouping", ret->by);
	if (ret->callers && ret->callees)
		return sm_error_usage("one table cannot list both callers and callees");
	if (ret->by == SM_BY_THREAD && (ret->callers || ret->callees || ret->as_tree))
		return sm_error_usage("threads have no callers or callees");
	return NULL;
}
