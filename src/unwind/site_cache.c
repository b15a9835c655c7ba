#include "unwind/site_cache.h"

void sm_site_cache_refresh(struct sm_site_cache *cache)
{
	if (cache->generation == cache->tables->generation)
		return;
	cache->generation = cache->tables->generation;
	memset(cache->slots, 0, sizeof(cache->slots));
}

struct sm_site sm_site_uncached(struct sm_site_cache *cache, const struct sm_arch *arch,
				uint32_t mapping, uint64_t position, bool interrupted)
{
	struct sm_unwind_table *table = sm_unwind_table_of(cache->tables, mapping);
	struct sm_site site = { .kind = SM_SITE_BARE };
	const struct sm_mapping_key *key = &cache->tables->profile->mappings.items[mapping].key;
	if (!cache->error)
		cache->error =
			table ? sm_unwind_table_site(table, arch, key, position, interrupted, &site)
			      : sm_jit_tables_site(&cache->tables->jit, arch, key->file, position,
						   interrupted, &site);
	return site;
}
