#include "pipeline/perf/locator.h"

uint32_t sm_locate_uncached(struct sm_locator *locator, struct sm_space space, uint64_t address)
{
	const struct sm_extent *extent = sm_space_find(space, address);
	if (!extent || locator->error)
		return SM_MARKER_UNKNOWN;
	uint64_t position = sm_extent_position(extent, address);
	struct sm_cached_location *slot =
		sm_cache_slot(locator->by_position, extent->mapping, position);
	if (slot->value == position && slot->scope == extent->mapping)
		return slot->location;

	*slot = (struct sm_cached_location){ position, extent->mapping, SM_MARKER_UNKNOWN };
	pthread_mutex_lock(locator->lock);
	locator->error = sm_profile_add_location(locator->profile, extent->mapping, position,
						 &slot->location);
	pthread_mutex_unlock(locator->lock);
	return slot->location;
}
