#include "profile/summary.h"

void sm_put_whole(struct sm_packer *out, const struct sm_value_view *view, uint64_t whole)
{
	sm_put_printable(out, sm_text_of(view->name));
	sm_put(out, ": ");
	sm_put_amount(out, sm_real_value(view, whole), view->unit);
	sm_put(out, " in all\n");
}

static void put_part(struct sm_packer *out, const struct sm_value_view *view, uint64_t part,
		     uint64_t whole)
{
	sm_put_amount(out, sm_real_value(view, part), view->unit);
	sm_put(out, " (");
	sm_put_fixed(out, 100 * (double)part / (double)whole, 2);
	sm_put(out, "%)");
}

void sm_put_self_and_total(struct sm_packer *out, const struct sm_value_view *view, uint64_t self,
			   uint64_t total, uint64_t whole)
{
	sm_put(out, "self ");
	put_part(out, view, self, whole);
	sm_put(out, ", total ");
	put_part(out, view, total, whole);
}
