#include "pipeline/convert.h"

#include "base/options.h"
#include "pipeline/intake/fleet.h"
#include "pipeline/intake/intake.h"

struct sm_error *sm_convert_with(enum sm_driver driver, const struct sm_input *inputs, size_t count,
				 const struct sm_convert_opts *opts, struct sm_profile **ret)
{
	SM_GUARD(sm_setup_free) struct sm_setup setup = { 0 };
	SM_GUARD(sm_draft_free) struct sm_draft draft = { 0 };
	if (!count)
		return sm_error_usage("there is no input");
	SM_TRY(sm_setup_init(opts, &setup));
	SM_TRY(sm_draft_init(&setup, &draft));
	SM_TRY(sm_proguard_load(&draft.recorded.proguard, setup.opts.proguard_mappings));
	struct sm_input first;
	SM_TRY(sm_copy_options("sm_input", inputs, sizeof(first), &first));
	setup.symbolizer->keeps_binaries = count > 1;
	draft.is_merged = count > 1 || first.labels || setup.opts.keep_going;
	SM_TRY(draft.is_merged ? sm_read_fleet(&draft, inputs, count, driver)
			       : sm_take_in_input(&draft, inputs, driver));
	sm_symbolizer_clear(setup.symbolizer);
	return sm_draft_finish(&draft, ret);
}

struct sm_error *sm_convert(const struct sm_input *inputs, size_t count,
			    const struct sm_convert_opts *opts, struct sm_profile **ret)
{
	return sm_convert_with(SM_DRIVER_BEST, inputs, count, opts, ret);
}
