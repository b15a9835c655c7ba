#include "unwind/site_cache.h"

void sm_site_cache_refresh(struct sm_site_cache *cache)
{
	if (cache->generation == cache->modules->generation)
		return;
	cache->generation = cache->modules->generation;
	memset(cache->slots, 0, sizeof(cache->slots));
}

struct sm_site sm_site_uncached(struct sm_site_cache *cache, const struct sm_arch *arch,
				uint32_t mapping, uint64_t position, bool interrupted)
{
	struct sm_module *module = sm_module_of(cache->modules, mapping);
	struct sm_site site = { .kind = SM_SITE_BARE };
	if (module && !cache->error)
		cache->error = sm_module_site(module, arch,
					      &cache->modules->profile->mappings.items[mapping].key,
					      position, interrupted, &site);
	return site;
}
