#include "base/short_name.h"
#include "output/annotate/instructions.h"
#include "output/annotate/lines.h"
#include "profile/summary.h"

enum { TITLE_WIDTH = 100 };

static void put_title(struct sm_packer *out, const struct sm_annotation *annotation,
		      const struct sm_listing *listing)
{
	SM_GUARD(sm_packer_free) struct sm_packer name = { 0 };
	sm_put_short_name(&name, sm_text_of(listing->name), TITLE_WIDTH);
	out->failed |= name.failed;
	sm_put(out, annotation->opts->color ? "\n\x1b[1m" : "\n");
	sm_put_printable(out, (struct sm_text){ (const char *)name.bytes.items, name.bytes.count });
	sm_put(out, annotation->opts->color ? "\x1b[0m" : "");
	if (*listing->binary) {
		sm_put(out, listing->is_inlined ? " (inlined, in " : " (");
		sm_put_printable(out, sm_text_of(sm_base_name(listing->binary)));
		sm_put(out, ")");
	}
	sm_put(out, "\n");
	sm_put_self_and_total(out, annotation->view, listing->values.self, listing->values.total,
			      annotation->whole);
	sm_put(out, "\n");
	sm_for_each(note, &listing->notes) {
		sm_put(out, "! ");
		sm_put_printable(out, sm_text_of(*note));
		sm_put(out, "\n");
	}
}

void sm_put_annotation_text(struct sm_packer *out, const struct sm_annotation *annotation)
{
	const struct sm_listings *listings = annotation->listings;
	sm_put_whole(out, annotation->view, annotation->whole);
	sm_for_each(listing, listings) {
		struct sm_sheet sheet = { out, annotation, listing };
		put_title(out, annotation, listing);
		sm_put(out, listing->instructions.count || listing->lines.count ? "\n" : "");
		if (listing->instructions.count)
			sm_sheet_put_instructions(&sheet);
		else if (listing->lines.count)
			sm_sheet_put_lines(&sheet);
		sm_packer_free(&sheet.row);
	}
	if (listings->left_out && annotation->opts->function)
		sm_print(out, "\nLeft out for the limit: %zu more that match.\n",
			 listings->left_out);
}
