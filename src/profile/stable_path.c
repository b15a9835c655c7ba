#include "profile/stable_path.h"

enum { DEEPEST_ENDING = 16 };

/* The paths with one ending, among those that have no partner. */
struct ending {
	uint32_t old_count, new_count;
	sm_string old;
};

struct pairing {
	struct sm_strings texts;
	SM_VEC(struct ending) endings; /* by text */
	SM_VEC(bool) is_taken;	       /* by path: this run has that file */
};

static void free_pairing(struct pairing *pairing)
{
	sm_strings_free(&pairing->texts);
	sm_vec_free(&pairing->endings);
	sm_vec_free(&pairing->is_taken);
}

void sm_stable_paths_free(struct sm_stable_paths *self)
{
	sm_strings_free(&self->paths);
	sm_vec_free(&self->stands_for);
}

/* The last `depth` components, or all if there are fewer. */
static struct sm_text ending_of(struct sm_text path, unsigned depth)
{
	const char *end = path.chars + path.length, *slash = end;
	while (depth-- && slash)
		slash = memrchr(path.chars, '/', (size_t)(slash - path.chars));
	return slash ? (struct sm_text){ slash + 1, (size_t)(end - slash - 1) } : path;
}

static struct sm_error *note_path(struct sm_stable_paths *self, struct pairing *pairing,
				  struct sm_text path)
{
	sm_string id;
	SM_TRY(sm_strings_intern(&self->paths, path, &id));
	SM_TRY_ALLOC(sm_vec_fill_to(&self->stands_for, sm_strings_count(&self->paths)) &&
		     sm_vec_fill_to(&pairing->is_taken, sm_strings_count(&self->paths)));
	sm_string *first = &self->stands_for.items[id];
	*first = *first ? *first : id;
	pairing->is_taken.items[*first] = true;
	return NULL;
}

static struct sm_error *pair_up(struct sm_stable_paths *self, struct pairing *pairing,
				size_t first_new, unsigned depth)
{
	SM_AUTO_FREE sm_string *ending_ids =
		sm_new_array(self->stands_for.count, sizeof(sm_string));
	SM_TRY_ALLOC(ending_ids);
	pairing->endings.count = 0;
	for (sm_string id = 1; id < self->stands_for.count; id++) {
		bool is_new = id >= first_new;
		if (self->stands_for.items[id] != id || (!is_new && pairing->is_taken.items[id]))
			continue;
		SM_TRY(sm_strings_intern(&pairing->texts,
					 ending_of(sm_strings_get(&self->paths, id), depth),
					 &ending_ids[id]));
		SM_TRY_ALLOC(sm_vec_fill_to(&pairing->endings, (size_t)ending_ids[id] + 1));
		struct ending *ending = &pairing->endings.items[ending_ids[id]];
		ending->new_count += is_new;
		ending->old_count += !is_new;
		ending->old = is_new ? ending->old : id;
	}
	for (size_t id = first_new; id < self->stands_for.count; id++) {
		if (!ending_ids[id])
			continue;
		const struct ending *ending = &pairing->endings.items[ending_ids[id]];
		if (ending->old_count == 1 && ending->new_count == 1) {
			self->stands_for.items[id] = ending->old;
			pairing->is_taken.items[ending->old] = true;
		}
	}
	return NULL;
}

struct sm_error *sm_stable_paths_add(struct sm_stable_paths *self, const struct sm_profile *profile)
{
	SM_GUARD(free_pairing) struct pairing pairing = { 0 };
	size_t first_new = sm_strings_count(&self->paths);
	sm_for_each(function, &profile->functions)
		SM_TRY(note_path(self, &pairing,
				 sm_strings_get(&profile->strings, function->key.source)));
	sm_for_each(file, &profile->files)
		SM_TRY(note_path(self, &pairing,
				 sm_strings_get(&profile->strings, file->key.path)));
	if (first_new == 1 || first_new == sm_strings_count(&self->paths))
		return NULL;
	/* Long endings first, so that a/mod.rs and b/mod.rs each find their own. */
	for (unsigned depth = DEEPEST_ENDING; depth; depth--)
		SM_TRY(pair_up(self, &pairing, first_new, depth));
	return NULL;
}

struct sm_text sm_stable_path(const struct sm_stable_paths *self, struct sm_text path)
{
	sm_string id = sm_strings_find(&self->paths, path);
	return id ? sm_strings_get(&self->paths, self->stands_for.items[id]) : path;
}
