#include "symbols/native/symbolizer.h"

#include "base/packer.h"
#include "symbols/find/downloads.h"
#include "symbols/find/finder.h"

struct sm_kept_binary {
	pthread_mutex_t lock; /* guards the rest */
	struct sm_binary binary;
	struct sm_binary_namer namer;
	bool is_whole; /* its build id alone has led to all of its files */
};

static void free_kept(struct sm_kept_binary **kept)
{
	if (!*kept)
		return;
	sm_binary_namer_free(&(*kept)->namer);
	sm_binary_free(&(*kept)->binary);
	free(sm_take(*kept));
}

void sm_symbolizer_clear(struct sm_symbolizer *symbolizer)
{
	sm_for_each(kept, &symbolizer->binaries)
		free_kept(kept);
	sm_vec_free(&symbolizer->binaries);
	sm_strings_free(&symbolizer->keys);
}

void sm_binary_question_free(struct sm_binary_question *question)
{
	sm_vec_free(&question->paths);
	sm_vec_free(&question->offsets);
	sm_names_free(&question->answer);
}

static struct sm_error *new_kept(const struct sm_binary_question *question,
				 struct sm_kept_binary **ret)
{
	SM_GUARD(free_kept) struct sm_kept_binary *kept = malloc(sizeof(*kept));
	SM_TRY_ALLOC(kept);
	*kept = (struct sm_kept_binary){ PTHREAD_MUTEX_INITIALIZER, .namer.binary = &kept->binary };
	struct sm_binary *binary = &kept->binary;
	SM_TRY_ALLOC(binary->build_id =
			     sm_arena_string(&binary->arena, sm_text_of(question->build_id)));
	struct sm_place place = { .other_kernel = !question->is_from_here };
	sm_for_each(path, &question->paths)
		SM_TRY(sm_binary_add_place(binary, place, strdup(*path)));
	binary->name = binary->places.count ? binary->places.items[0].path : binary->build_id;
	*ret = sm_take(kept);
	return NULL;
}

static struct sm_error *find_or_add(struct sm_symbolizer *self, struct sm_text key,
				    const struct sm_binary_question *question,
				    struct sm_kept_binary **ret)
{
	sm_string id;
	SM_TRY(sm_strings_intern(&self->keys, key, &id));
	SM_TRY_ALLOC(sm_vec_fill_to(&self->binaries, id));
	if (!self->binaries.items[id - 1])
		SM_TRY(new_kept(question, &self->binaries.items[id - 1]));
	*ret = self->binaries.items[id - 1];
	return NULL;
}

/* The key has all that a search depends on. */
static struct sm_error *get_kept(struct sm_symbolizer *self,
				 const struct sm_binary_question *question,
				 struct sm_kept_binary **ret)
{
	SM_GUARD(sm_packer_free) struct sm_packer key = { 0 };
	sm_pack_u16(&key, question->is_from_here);
	sm_pack_text(&key, sm_text_of(question->build_id), 1);
	sm_for_each(path, &question->paths)
		sm_pack_text(&key, sm_text_of(*path), 1);
	SM_TRY(sm_packer_check(&key));

	pthread_mutex_lock(&self->lock);
	struct sm_error *err = find_or_add(
		self, (struct sm_text){ (const char *)key.bytes.items, key.bytes.count }, question,
		ret);
	pthread_mutex_unlock(&self->lock);
	return err;
}

/* Android installs an app under another path each time, but a folder of symbols serves them all. */
static struct sm_error *get_by_id_alone(struct sm_symbolizer *self, const char *build_id,
					struct sm_kept_binary **ret)
{
	struct sm_kept_binary *kept;
	struct sm_error *err = NULL;
	SM_TRY(get_kept(self, &(struct sm_binary_question){ build_id }, &kept));
	pthread_mutex_lock(&kept->lock);
	if (!kept->binary.searched)
		err = sm_binary_find_in_symdirs(&kept->binary, self->search, &kept->is_whole);
	*ret = kept->is_whole ? kept : NULL;
	pthread_mutex_unlock(&kept->lock);
	return err;
}

struct sm_error *sm_symbolizer_download(const struct sm_symbolizer *self,
					const struct sm_binary_question *question)
{
	SM_GUARD(free_kept) struct sm_kept_binary *passing = NULL;
	SM_TRY(new_kept(question, &passing));
	return sm_download_binary(&passing->binary, self->search);
}

struct sm_error *sm_symbolizer_answer(struct sm_symbolizer *self,
				      struct sm_binary_question *question)
{
	SM_GUARD(free_kept) struct sm_kept_binary *passing = NULL;
	struct sm_kept_binary *kept = NULL;
	question->answer.subject = question->paths.items[0];
	question->answer.place_count = question->offsets.count;

	if (!self->keeps_binaries) {
		SM_TRY(new_kept(question, &passing));
		kept = passing;
	} else if (*question->build_id && self->search->symdirs) {
		SM_TRY(get_by_id_alone(self, question->build_id, &kept));
	}
	if (!kept)
		SM_TRY(get_kept(self, question, &kept));
	pthread_mutex_lock(&kept->lock);
	struct sm_error *err =
		sm_name_offsets(&kept->namer, self->search, &question->offsets, &question->answer);
	pthread_mutex_unlock(&kept->lock);
	return err;
}
