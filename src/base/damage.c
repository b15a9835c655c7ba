#include "base/damage.h"

#include "base/callbacks.h"
#include "base/print.h"
#include <inttypes.h>

#define STRICTLY "; --strict accepts only whole inputs"

void sm_note_hole(struct sm_damage *damage, struct sm_hole hole)
{
	if (damage->hole_count < SM_HOLES_KEPT)
		damage->holes[damage->hole_count] = hole;
	damage->hole_count++;
	damage->lost_records |= !hole.is_insertion;
	damage->skipped_bytes += hole.size;
}

char *sm_describe_holes(const struct sm_damage *damage, const char *name)
{
	SM_GUARD(sm_packer_free) struct sm_packer text = { 0 };
	uint64_t listed = SM_MIN(damage->hole_count, (uint64_t)SM_HOLES_KEPT);
	sm_put(&text, "the data is damaged");
	for (const struct sm_hole *hole = damage->holes; hole < damage->holes + listed; hole++) {
		sm_print(&text, "%s at byte %" PRIu64, hole == damage->holes ? "" : ",",
			 hole->offset);
		if (strcmp(hole->file, name) != 0)
			sm_print(&text, " of %s", hole->file);
		if (hole == damage->holes || strcmp(hole->cause, hole[-1].cause) != 0)
			sm_print(&text, " (%s)", hole->cause);
	}
	if (listed < damage->hole_count)
		sm_print(&text, ", and at %" PRIu64 " more", damage->hole_count - listed);
	sm_print(&text, "%s: %" PRIu64 " bytes were skipped", listed ? "" : " in its header",
		 damage->skipped_bytes);
	sm_pack_zeros(&text, 1);
	return text.failed ? NULL : strdup((const char *)text.bytes.items);
}

struct sm_error *sm_refuse_damage(const struct sm_damage *damage, const char *name)
{
	const struct sm_hole *first = damage->holes;
	if (damage->hole_count)
		return sm_error_bad_data(first->file, first->offset,
					 "the data is damaged (%s)" STRICTLY, first->cause);
	if (damage->cut.cause)
		return sm_error_bad_data(damage->cut.file, damage->cut.offset, "%s" STRICTLY,
					 damage->cut.cause);
	return damage->in_description
		       ? sm_error_bad_data(name, SM_NO_OFFSET, "its header is damaged" STRICTLY)
		       : NULL;
}

struct sm_error *sm_tell_of_damage(const struct sm_damage *damage, const char *name, bool strict,
				   const struct sm_callbacks *callbacks)
{
	const struct sm_cut *cut = &damage->cut;
	if (strict)
		return sm_refuse_damage(damage, name);
	if (!damage->hole_count && cut->offset == SM_NO_OFFSET)
		return sm_warn(callbacks, "%s: %s; the rest was used", cut->file, cut->cause);
	if (!damage->hole_count)
		return cut->cause ? sm_warn(callbacks,
					    "%s: %s; every whole record, up to byte %" PRIu64
					    ", was used",
					    cut->file, cut->cause, cut->offset)
				  : NULL;
	/* Damaged compressed bytes unpack to a shuffle of earlier ones, which look like records. */
	if (cut->of_layer)
		return sm_error_bad_data(
			cut->file, damage->holes[0].offset,
			"the data is damaged, and its compressed layer ends before the checksum that could vouch for the rest");
	SM_AUTO_FREE char *holes = sm_describe_holes(damage, name);
	SM_TRY_ALLOC(holes);
	return sm_warn(callbacks, "%s: %s%s%s; the rest was used", name,
		       cut->cause ? cut->cause : "", cut->cause ? "; also, " : "", holes);
}
