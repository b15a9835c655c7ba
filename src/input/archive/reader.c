#include "input/archive/reader.h"

#include "input/archive/members.h"
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

struct sealed_bundle {
	struct sm_bundle bundle;
	struct sm_source *source;
	struct sm_unpacker unpacker;
	sm_manifest *manifest;

	pthread_mutex_t lock; /* guards the rest */
	struct sm_zip zip;
	struct sm_source *store;    /* the side files that have been unpacked, each once */
	uint64_t *offsets_plus_one; /* in `store`, by file; 0 until then */
};

bool sm_archive_recognizes(const struct sm_source *source)
{
	return source->head_size >= 4 && memcmp(source->head, "PK\3\4", 4) == 0;
}

static void free_bundle(struct sm_bundle *bundle)
{
	struct sealed_bundle *self = (struct sealed_bundle *)bundle;
	sm_zip_close(&self->zip);
	sm_source_close(self->source);
	sm_source_close(self->store);
	sm_unpacker_free(&self->unpacker);
	free(self->offsets_plus_one);
	free((void *)bundle->build_ids);
	free(self);
}

/* Makes `source` the stretch that holds `file`. A compressed layer within is left as it is. */
static struct sm_error *narrow_to(const sm_packed_file *file, const char *name, uint64_t offset,
				  struct sm_source *source)
{
	free(source->name);
	SM_TRY_ALLOC(source->name = strdup(name));
	source->fd_start = offset;
	source->size = file->size;
	source->modified = file->modified;
	source->cut = file->is_cut;
	return sm_source_read(source, 0, source->head, sizeof(source->head), &source->head_size);
}

static struct sm_error *unpack_once(struct sealed_bundle *self, size_t index)
{
	if (self->offsets_plus_one[index])
		return NULL;
	if (!self->store)
		SM_TRY(sm_source_open_temporary(&self->store));
	struct sm_source *store = self->store;
	uint64_t page = (uint64_t)getpagesize(), offset = (store->size + page - 1) / page * page;
	if (lseek(store->fd, (off_t)offset, SEEK_SET) < 0)
		return sm_error_system(store->name, "write");
	store->size = offset;
	SM_TRY(sm_unpack_member(&self->zip, self->manifest->files[index], NULL, store));
	self->offsets_plus_one[index] = offset + 1;
	return NULL;
}

static struct sm_error *open_file(struct sealed_bundle *self, size_t index, struct sm_source **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *source = NULL;
	pthread_mutex_lock(&self->lock);
	struct sm_error *err = unpack_once(self, index);
	if (!err)
		err = sm_source_share(self->store, &source);
	uint64_t offset = self->offsets_plus_one[index] - 1;
	pthread_mutex_unlock(&self->lock);
	SM_TRY(err);

	const sm_packed_file *file = self->manifest->files[index];
	SM_TRY(narrow_to(file, file->path, offset, source));
	*ret = sm_take(source);
	return NULL;
}

static int compare_to(const sm_answer *answer, const struct sm_need *need)
{
	struct sm_need answered = sm_need_of(answer);
	return sm_compare_needs(&answered, need);
}

static struct sm_error *open_answer(struct sm_bundle *bundle, const struct sm_need *need,
				    size_t nth, struct sm_source **ret)
{
	struct sealed_bundle *self = (struct sealed_bundle *)bundle;
	const struct {
		sm_answer **items;
		size_t count;
	} answers = { self->manifest->answers, self->manifest->n_answers };
	size_t at = sm_partition_point(answer, &answers, compare_to(*answer, need) < 0) + nth;
	return at < answers.count && compare_to(answers.items[at], need) == 0
		       ? open_file(self, answers.items[at]->file, ret)
		       : NULL;
}

static struct sm_error *reopen(struct sm_bundle *bundle, const char *path, struct sm_source **ret)
{
	struct sealed_bundle *self = (struct sealed_bundle *)bundle;
	for (size_t i = 0; i < self->manifest->n_files; i++)
		if (strcmp(self->manifest->files[i]->path, path) == 0)
			return open_file(self, i, ret);
	return NULL;
}

/* A profile keeps its bundles, for annotating, long after the caller's input has gone. */
static struct sm_error *make_own_source(struct sm_source *given, struct sm_source **ret)
{
	SM_TRY(sm_source_spool(given));
	if (given->memory) {
		SM_TRY(sm_source_open_temporary(ret));
		free((*ret)->name);
		SM_TRY_ALLOC((*ret)->name = strdup(given->name));
		return sm_source_append(*ret, given->memory, given->size);
	}
	SM_TRY(sm_source_share(given, ret));
	(*ret)->fd = fcntl(given->fd, F_DUPFD_CLOEXEC, 0);
	(*ret)->owns_fd = (*ret)->fd >= 0;
	return (*ret)->owns_fd ? NULL : sm_error_system(given->name, "open");
}

static struct sm_error *read_manifest(struct sealed_bundle *self)
{
	self->zip.name = self->source->name;
	SM_TRY(sm_zip_open(&self->zip, self->source));
	SM_TRY(sm_unpack_manifest(&self->zip, &self->unpacker, &self->manifest));
	const sm_manifest *manifest = self->manifest;
	SM_TRY(sm_manifest_check(manifest, self->zip.name, self->source->size));

	const char **build_ids = sm_new_array(manifest->n_build_ids + 1, sizeof(*build_ids));
	SM_TRY_ALLOC(self->bundle.build_ids = build_ids);
	for (size_t i = 0; i < manifest->n_build_ids; i++)
		build_ids[i] = manifest->build_ids[i];
	SM_TRY_ALLOC(self->offsets_plus_one = sm_new_array(manifest->n_files, sizeof(uint64_t)));
	return NULL;
}

struct sm_error *sm_archive_open(struct sm_source *source, const struct sm_callbacks *callbacks,
				 struct sm_opened_archive *ret)
{
	struct sealed_bundle *self = malloc(sizeof(*self));
	SM_TRY_ALLOC(self);
	*self = (struct sealed_bundle){ { 1, free_bundle, open_answer, reopen },
					.lock = PTHREAD_MUTEX_INITIALIZER };
	ret->bundle = &self->bundle;
	SM_TRY(make_own_source(source, &self->source));
	SM_TRY(read_manifest(self));
	ret->lack = *self->manifest->lack ? self->manifest->lack : NULL;

	/* Not in the store, so that the disk is free again once the recording has been read. */
	for (size_t i = 0; i < self->manifest->n_recording; i++) {
		const sm_packed_file *file = self->manifest->recording[i];
		SM_TRY_ALLOC(sm_vec_push(&ret->recording, NULL));
		struct sm_source **part = sm_vec_last(&ret->recording);
		SM_TRY(sm_source_open_temporary(part));
		SM_TRY(sm_unpack_member(&self->zip, file, callbacks, *part));
		SM_TRY(narrow_to(file, source->name, 0, *part));
	}
	return NULL;
}

void sm_archive_free(struct sm_opened_archive *archive)
{
	sm_for_each(part, &archive->recording)
		sm_source_close(*part);
	sm_vec_free(&archive->recording);
	sm_bundle_release(archive->bundle);
}
