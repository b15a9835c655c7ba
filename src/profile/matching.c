#include "profile/matching.h"

#include "base/text.h"
#include "profile/stable_name.h"

void sm_matching_free(struct sm_matching *self)
{
	sm_stable_paths_free(&self->paths);
	sm_strings_free(&self->names);
	sm_strings_free(&self->keys);
	sm_vec_free(&self->key_of);
	sm_vec_free(&self->matches);
}

/* To be freed. Where there is no source, a group by line is a function. */
static char *make_key(const struct sm_matching *self, const char *name)
{
	if (self->is_exact || self->by == SM_BY_THREAD)
		return strdup(name);
	if (self->by == SM_BY_FUNCTION)
		return sm_stable_name(name);
	const char *line = self->by == SM_BY_LINE ? strrchr(name, ':') : name + strlen(name);
	struct sm_text path = { name, line ? (size_t)(line - name) : 0 };
	if (self->by == SM_BY_LINE && !sm_strings_find(&self->paths.paths, path))
		return sm_stable_name(name);
	return sm_format("%s%s", sm_stable_path(&self->paths, path).chars, line ? line : "");
}

static struct sm_error *replace_by_key(void *context, const char **name)
{
	struct sm_matching *self = context;
	sm_string id;
	SM_TRY(sm_strings_intern(&self->names, sm_text_of(*name), &id));
	SM_TRY_ALLOC(sm_vec_fill_to(&self->key_of, (size_t)id + 1));
	sm_string *key = &self->key_of.items[id];
	if (!*key) {
		SM_AUTO_FREE char *text = make_key(self, *name);
		SM_TRY_ALLOC(text);
		SM_TRY(sm_strings_intern(&self->keys, sm_text_of(text), key));
		SM_TRY_ALLOC(sm_vec_fill_to(&self->matches, (size_t)*key + 1));
		struct sm_match *match = &self->matches.items[*key];
		if (match->name)
			match->has_several_names |= match->side == self->side;
		else
			*match = (struct sm_match){ id, self->side };
	}
	*name = sm_strings_get(&self->keys, *key).chars;
	return NULL;
}

struct sm_error *sm_matching_rank(struct sm_matching *self, enum sm_side side,
				  const struct sm_profile *profile,
				  const struct sm_value_view *view, struct sm_ranking *ret)
{
	self->side = side;
	if (!self->is_exact && self->by != SM_BY_FUNCTION && self->by != SM_BY_THREAD)
		SM_TRY(sm_stable_paths_add(&self->paths, profile));
	/* Totals cannot be added up afterwards: one tier of a function may call another. */
	*ret = (struct sm_ranking){ .by = self->by, .rename = replace_by_key, .context = self };
	return sm_ranking_add(ret, SM_AFTER, profile, view);
}

struct sm_text sm_name_of_key(const struct sm_matching *self, sm_string key)
{
	const struct sm_match *match = &self->matches.items[key];
	return match->has_several_names ? sm_strings_get(&self->keys, key)
					: sm_strings_get(&self->names, match->name);
}
