/*
 * From an address to the id of its location. Addresses repeat, so nearly all are answered from a
 * cache. Each thread has a locator of its own, and takes a lock only for what it has not seen.
 */
#pragma once

#include "process/space.h"
#include "profile/profile.h"
#include <pthread.h>

enum { SM_LOCATOR_BITS = 16 };

struct sm_cached_location {
	uint64_t value; /* an address, or a position */
	uint32_t scope; /* the version of a space, or a mapping */
	uint32_t location;
};

struct sm_locator {
	struct sm_profile *profile;
	pthread_mutex_t *lock;	/* guards the profile's locations */
	struct sm_error *error; /* the first failure, for the owner to take */
	/* A zeroed entry is right as it is: nothing is mapped in version 0. */
	struct sm_cached_location by_address[1 << SM_LOCATOR_BITS];
	/* For the many processes that have the same file at different addresses. */
	struct sm_cached_location by_position[1 << SM_LOCATOR_BITS];
};

static inline struct sm_cached_location *sm_cache_slot(struct sm_cached_location *cache,
						       uint32_t scope, uint64_t value)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	return &cache[(value + ((uint64_t)scope << 40)) * golden >> (64 - SM_LOCATOR_BITS)];
}

uint32_t sm_locate_uncached(struct sm_locator *locator, struct sm_space space, uint64_t address);

/* SM_MARKER_UNKNOWN if nothing is mapped there. */
static inline uint32_t sm_locate(struct sm_locator *locator, struct sm_space space,
				 uint64_t address)
{
	struct sm_cached_location *slot =
		sm_cache_slot(locator->by_address, space.version, address);
	if (sm_unlikely(slot->value != address || slot->scope != space.version))
		*slot = (struct sm_cached_location){ address, space.version,
						     sm_locate_uncached(locator, space, address) };
	return slot->location;
}
