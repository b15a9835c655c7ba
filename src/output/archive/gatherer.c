#include "output/archive/gatherer.h"

#include "base/callbacks.h"

enum { STEP = 1 << 20, LEVEL = 3 };

static struct sm_error *compress_step(struct sm_gatherer *self, ZSTD_inBuffer in, bool is_last,
				      void *buffer)
{
	for (size_t pending = 1; in.pos < in.size || (is_last && pending);) {
		ZSTD_outBuffer out = { buffer, STEP };
		pending = ZSTD_compressStream2(self->compressor, &out, &in,
					       is_last ? ZSTD_e_end : ZSTD_e_continue);
		SM_TRY_ALLOC(!ZSTD_isError(pending));
		SM_TRY(sm_source_append(self->store, buffer, out.pos));
	}
	return NULL;
}

/* `callbacks` may be NULL. */
static struct sm_error *store_file(struct sm_gatherer *self, struct sm_source *source,
				   const struct sm_callbacks *callbacks,
				   struct sm_gathered_file *ret)
{
	*ret = (struct sm_gathered_file){ sm_arena_string(&self->arena, sm_text_of(source->name)),
					  .modified = source->modified,
					  .stored_at = self->store->size };
	SM_AUTO_FREE uint8_t *plain = malloc(STEP), *packed = malloc(STEP);
	SM_TRY_ALLOC(ret->path && plain && packed);
	for (size_t got = STEP; got == STEP; ret->size += got) {
		if (callbacks)
			SM_TRY(sm_progress(callbacks, SM_STAGE_WRITING, ret->size, source->size));
		SM_TRY(sm_source_read(source, ret->size, plain, STEP, &got));
		SM_TRY(compress_step(self, (ZSTD_inBuffer){ plain, got }, got < STEP, packed));
	}
	ret->is_cut = source->cut;
	ret->stored_size = self->store->size - ret->stored_at;
	return NULL;
}

/* The size tells a binary from the MiniDebugInfo in it, which has the same path. */
static struct sm_error *store_once(struct sm_gatherer *self, struct sm_source *source, size_t *ret)
{
	for (*ret = 0; *ret < self->files.count; ++*ret) {
		const struct sm_gathered_file *known = &self->files.items[*ret];
		if (known->size == source->size && known->modified == source->modified &&
		    strcmp(known->path, source->name) == 0)
			return NULL;
	}
	struct sm_gathered_file file;
	SM_TRY(store_file(self, source, NULL, &file));
	SM_TRY_ALLOC(sm_vec_push(&self->files, file));
	return NULL;
}

static bool copy_text(struct sm_gatherer *self, const char **text)
{
	return (*text = sm_arena_string(&self->arena, sm_text_of(*text ? *text : "")));
}

static struct sm_error *add_answer(struct sm_gatherer *self, const struct sm_need *need,
				   struct sm_source *source)
{
	struct sm_gathered_answer answer = { *need, .ordinal = self->answers.count };
	SM_TRY(store_once(self, source, &answer.file));
	SM_TRY_ALLOC(copy_text(self, &answer.need.build_id) && copy_text(self, &answer.need.path) &&
		     sm_vec_push(&self->answers, answer));
	return NULL;
}

static void keep(struct sm_bundle *bundle, const struct sm_need *need, struct sm_source *source)
{
	struct sm_gatherer *self = (struct sm_gatherer *)bundle;
	pthread_mutex_lock(&self->lock);
	if (!self->failure)
		self->failure = add_answer(self, need, source);
	pthread_mutex_unlock(&self->lock);
}

static void free_gatherer(struct sm_bundle *bundle)
{
	struct sm_gatherer *self = (struct sm_gatherer *)bundle;
	sm_source_close(self->store);
	ZSTD_freeCCtx(self->compressor);
	sm_vec_free(&self->recording);
	sm_vec_free(&self->files);
	sm_vec_free(&self->answers);
	sm_arena_free(&self->arena);
	sm_error_free(self->failure);
	free(self);
}

struct sm_error *sm_gatherer_new(unsigned threads, struct sm_gatherer **ret)
{
	struct sm_gatherer *self = *ret = malloc(sizeof(*self));
	SM_TRY_ALLOC(self);
	*self = (struct sm_gatherer){ { 1, free_gatherer, .keep = keep },
				      PTHREAD_MUTEX_INITIALIZER };
	SM_TRY_ALLOC(self->compressor = ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_checksumFlag, true);
	/* From one worker on, their number does not show in the bytes. */
	ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_nbWorkers, (int)threads);
	return sm_source_open_temporary(&self->store);
}

struct sm_error *sm_gather_recording(struct sm_gatherer *self, struct sm_source *source,
				     const struct sm_callbacks *callbacks)
{
	struct sm_gathered_file file;
	SM_TRY(sm_take(self->failure));
	SM_TRY(store_file(self, source, callbacks, &file));
	SM_TRY_ALLOC(sm_vec_push(&self->recording, file));
	return NULL;
}
