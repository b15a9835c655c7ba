#include "output/annotate/annotate.h"

#include "base/options.h"

enum { CONTEXT_LINES = 3 };

struct sm_error *sm_print_annotation(const struct sm_profile *profile, int fd,
				     const struct sm_annotate_opts *given)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	SM_GUARD(sm_value_view_free) struct sm_value_view view = { 0 };
	SM_GUARD(sm_listings_free) struct sm_listings listings = { 0 };
	struct sm_annotate_opts opts;
	struct sm_annotation annotation = { &listings, &view, .opts = &opts };
	SM_TRY(sm_copy_options("sm_annotate_opts", given, sizeof(opts), &opts));
	if (opts.style != SM_STYLE_TABLE && opts.style != SM_STYLE_JSON)
		return sm_error_usage("an annotation is either text or JSON");
	SM_TRY(sm_value_view_init(profile, opts.event, opts.weight, &view));
	SM_TRY(sm_value_view_total(profile, &view, &annotation.whole));

	struct sm_listing_request request = {
		.pattern = opts.function,
		.limit = opts.limit,
		.with_inlined = opts.function,
		.with_source = true,
		.with_instructions = opts.instructions,
		.falls_back = true,
		.fills_gaps = opts.full,
		.context = CONTEXT_LINES,
		.sources = opts.sources,
	};
	SM_TRY(sm_list_functions(profile, &view, &request, &listings));
	if (opts.function && !listings.count)
		return sm_error_mismatch(NULL, "no sample has a function that matches '%s'",
					 opts.function);
	(opts.style == SM_STYLE_JSON ? sm_put_annotation_json
				     : sm_put_annotation_text)(&out, &annotation);
	return sm_flush_to(&out, fd, false);
}
