#include "profile/strings.h"

static sm_string find(const struct sm_strings *strings, struct sm_text text, uint32_t hash)
{
	sm_index_for_each(id, &strings->index, hash) {
		struct sm_text known = sm_strings_get(strings, id);
		if (known.length == text.length &&
		    memcmp(known.chars, text.chars, text.length) == 0)
			return id;
	}
	return 0;
}

sm_string sm_strings_find(const struct sm_strings *strings, struct sm_text text)
{
	return find(strings, text, sm_hash(text.chars, text.length));
}

struct sm_error *sm_strings_intern(struct sm_strings *strings, struct sm_text text, sm_string *ret)
{
	*ret = 0;
	if (!text.length)
		return NULL;
	uint32_t hash = sm_hash(text.chars, text.length);
	if ((*ret = find(strings, text, hash)))
		return NULL;

	struct sm_text copy = { sm_arena_string(&strings->arena, text), text.length };
	SM_TRY_ALLOC(copy.chars && sm_vec_push(&strings->texts, copy));
	SM_TRY_ALLOC(sm_index_add(&strings->index, hash, strings->texts.count));
	*ret = (sm_string)strings->texts.count;
	return NULL;
}

void sm_strings_free(struct sm_strings *strings)
{
	sm_vec_free(&strings->texts);
	sm_index_free(&strings->index);
	sm_arena_free(&strings->arena);
}
