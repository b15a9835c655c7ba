#include "symbols/find/mapped.h"

#include "base/text.h"
#include "process/live.h"
#include "process/path.h"
#include <inttypes.h>

/* A record that has a build id has no inode. The id is checked once the file is open. */
static bool may_be(const struct sm_place *place, const struct sm_live_mapping *mapping)
{
	if (place->inode)
		return (uint32_t)place->inode == (uint32_t)mapping->inode;
	struct sm_text then = sm_path_before_deletion(place->path),
		       now = sm_path_before_deletion(mapping->path);
	return then.length == now.length && memcmp(then.chars, now.chars, now.length) == 0;
}

static struct sm_error *try_process(struct sm_finder *finder, const struct sm_place *place)
{
	SM_GUARD(sm_live_mappings_free) struct sm_live_mappings live = { 0 };
	struct sm_lead lead = { .place = place, .is_long_shot = true };
	SM_TRY(sm_live_mappings_read(place->pid, &live));
	sm_for_each(mapping, &live) {
		if (!may_be(place, mapping))
			continue;
		SM_TRY(sm_finder_try(finder,
				     sm_live_file_path(place->pid, mapping->start, mapping->limit),
				     lead));
		/* That takes privileges, while a program is open to its owner. */
		if (!finder->binary->code)
			SM_TRY(sm_finder_try(finder, sm_format("/proc/%" PRIu32 "/exe", place->pid),
					     lead));
	}
	return NULL;
}

struct sm_error *sm_finder_try_mapped(struct sm_finder *finder)
{
	sm_for_each(place, &finder->binary->places)
		if (sm_finder_lacks_code(finder) && place->pid && !place->other_kernel &&
		    (*finder->build_id || place->inode))
			SM_TRY(try_process(finder, place));
	return NULL;
}
