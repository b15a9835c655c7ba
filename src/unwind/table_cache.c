#include "unwind/table_cache.h"

static void free_entry(struct sm_unwind_table *table, struct sm_binary *binary)
{
	sm_unwind_table_free(table);
	if (binary)
		sm_binary_free(binary);
	free(binary);
}

void sm_unwind_cache_free(struct sm_unwind_cache *cache)
{
	sm_for_each(table, &cache->tables)
		free_entry(*table, *table ? (*table)->binary : NULL);
	sm_vec_free(&cache->tables);
	sm_strings_free(&cache->keys);
}

static struct sm_error *find_or_add(struct sm_unwind_cache *cache, struct sm_text key,
				    struct sm_place place, const struct sm_search *search,
				    struct sm_unwind_table **ret)
{
	sm_string id;
	SM_TRY(sm_strings_intern(&cache->keys, key, &id));
	SM_TRY_ALLOC(sm_vec_fill_to(&cache->tables, id));
	if ((*ret = cache->tables.items[id - 1]))
		return NULL;

	const char *build_id = sm_strings_get(&cache->keys, id).chars;
	struct sm_binary *binary = malloc(sizeof(*binary));
	SM_TRY_ALLOC(binary);
	place.path = build_id + strlen(build_id) + 1;
	*binary = (struct sm_binary){ .name = place.path, .build_id = build_id };
	if (sm_vec_push(&binary->places, place) &&
	    (*ret = cache->tables.items[id - 1] = sm_unwind_table_new(binary, search)))
		return NULL;
	free_entry(NULL, binary);
	return sm_error_no_memory();
}

struct sm_error *sm_unwind_cache_get(struct sm_unwind_cache *cache, const struct sm_binary *binary,
				     const struct sm_search *search, struct sm_unwind_table **ret)
{
	struct sm_place place = binary->places.items[0];
	SM_AUTO_VEC struct sm_bytes key = { 0 };
	SM_TRY_ALLOC(sm_vec_append(&key, binary->build_id, strlen(binary->build_id) + 1) &&
		     sm_vec_append(&key, place.path, strlen(place.path)));
	pthread_mutex_lock(&cache->lock);
	struct sm_error *err = find_or_add(
		cache, (struct sm_text){ (const char *)key.items, key.count }, place, search, ret);
	pthread_mutex_unlock(&cache->lock);
	return err;
}
