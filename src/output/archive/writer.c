#include "output/archive/writer.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/zip.h"
#include "record/manifest.h"
#include <ctype.h>

enum { COPY_SIZE = 256 << 10 };

struct packed_files {
	SM_VEC_FIELDS(sm_packed_file *);
};

struct writer {
	struct sm_gatherer *gathered;
	struct sm_source *temporary; /* a zip is not written from front to back */
	struct sm_zip zip;
	struct packed_files recording, files;
	SM_VEC(sm_answer *) answers;
	struct sm_arena arena;
};

static void free_writer(struct writer *self)
{
	sm_zip_close(&self->zip);
	sm_source_close(self->temporary);
	sm_vec_free(&self->recording);
	sm_vec_free(&self->files);
	sm_vec_free(&self->answers);
	sm_arena_free(&self->arena);
}

/* For people who list it. It is safe for any tool that unzips it, whatever the path was. */
static char *name_member(struct writer *self, const char *folder, size_t number, const char *path)
{
	SM_AUTO_FREE char *name =
		sm_format("%s/%04zu-%.100s.zst", folder, number, sm_base_name(path));
	if (!name)
		return NULL;
	for (char *at = name + strlen(folder) + 1; *at; at++)
		if (!(isascii(*at) && isalnum(*at)) && !strchr(".-+", *at))
			*at = '_';
	return sm_arena_string(&self->arena, sm_text_of(name));
}

static struct sm_error *add_file(struct writer *self, const char *folder,
				 const struct sm_gathered_file *gathered, struct packed_files *list)
{
	sm_packed_file *file = sm_arena_alloc(&self->arena, sizeof(*file));
	SM_TRY_ALLOC(file);
	sm__archive__file__init(file);
	file->path = (char *)gathered->path;
	file->size = gathered->size;
	file->modified = gathered->modified;
	file->is_cut = gathered->is_cut;
	SM_TRY_ALLOC((file->member = name_member(self, folder, list->count, gathered->path)) &&
		     sm_vec_push(list, file));
	return sm_zip_add(&self->zip, file->member, self->gathered->store, gathered->stored_at,
			  gathered->stored_size);
}

static struct sm_error *add_answer(struct writer *self, const struct sm_need *need, uint32_t file)
{
	for (size_t i = self->answers.count; i--;) {
		struct sm_need earlier = sm_need_of(self->answers.items[i]);
		if (sm_compare_needs(&earlier, need) != 0)
			break;
		if (self->answers.items[i]->file == file)
			return NULL;
	}
	sm_answer *answer = sm_arena_alloc(&self->arena, sizeof(*answer));
	SM_TRY_ALLOC(answer && sm_vec_push(&self->answers, answer));
	sm__archive__answer__init(answer);
	answer->kind = need->kind;
	answer->build_id = (char *)need->build_id;
	answer->path = (char *)need->path;
	answer->number = need->number;
	answer->instance = need->instance;
	answer->file = file;
	return NULL;
}

static int by_need(const void *left, const void *right)
{
	const struct sm_gathered_answer *a = left, *b = right;
	int order = sm_compare_needs(&a->need, &b->need);
	return order ? order : SM_COMPARE(a->ordinal, b->ordinal);
}

/* Files are numbered by their first use in the sorted answers. */
static struct sm_error *add_side_files(struct writer *self)
{
	struct sm_gatherer *gathered = self->gathered;
	SM_AUTO_FREE uint32_t *numbers_plus_one =
		sm_new_array(gathered->files.count, sizeof(uint32_t));
	SM_TRY_ALLOC(numbers_plus_one);
	sm_vec_sort(&gathered->answers, by_need);
	sm_for_each(answer, &gathered->answers) {
		if (!numbers_plus_one[answer->file]) {
			SM_TRY(add_file(self, "files", &gathered->files.items[answer->file],
					&self->files));
			numbers_plus_one[answer->file] = (uint32_t)self->files.count;
		}
		SM_TRY(add_answer(self, &answer->need, numbers_plus_one[answer->file] - 1));
	}
	return NULL;
}

static sm_manifest manifest_of(const struct writer *self, struct sm_archive_notes notes)
{
	sm_manifest manifest = SM__ARCHIVE__MANIFEST__INIT;
	manifest.version = SM_ARCHIVE_VERSION;
	manifest.recording = self->recording.items;
	manifest.n_recording = self->recording.count;
	manifest.files = self->files.items;
	manifest.n_files = self->files.count;
	manifest.answers = self->answers.items;
	manifest.n_answers = self->answers.count;
	manifest.build_ids = (char **)notes.build_ids;
	while (notes.build_ids && notes.build_ids[manifest.n_build_ids])
		manifest.n_build_ids++;
	manifest.lack = (char *)notes.lack;
	return manifest;
}

static struct sm_error *add_manifest(struct writer *self, const sm_manifest *manifest)
{
	struct sm_source *store = self->gathered->store;
	size_t size = sm__archive__manifest__get_packed_size(manifest);
	SM_TRY(sm_check_limit(self->zip.name, SM_NO_OFFSET, "the size of its manifest", size,
			      SM_LARGEST_MANIFEST));
	SM_AUTO_FREE uint8_t *bytes = malloc(size);
	SM_TRY_ALLOC(bytes);
	SM_TRY(sm_source_append(store, bytes, sm__archive__manifest__pack(manifest, bytes)));
	return sm_zip_add(&self->zip, SM_MANIFEST_MEMBER, store, store->size - size, size);
}

static struct sm_error *copy_out(struct sm_source *source, struct sm_sink *sink)
{
	SM_AUTO_FREE uint8_t *buffer = malloc(COPY_SIZE);
	SM_TRY_ALLOC(buffer);
	size_t got = COPY_SIZE;
	for (uint64_t offset = 0; got == COPY_SIZE; offset += got) {
		SM_TRY(sm_source_read(source, offset, buffer, COPY_SIZE, &got));
		SM_TRY(sm_sink_write(sink, buffer, got));
	}
	return NULL;
}

struct sm_error *sm_write_archive(struct sm_gatherer *gathered, struct sm_archive_notes notes,
				  struct sm_sink *sink, uint64_t *ret)
{
	SM_GUARD(free_writer) struct writer self = { gathered, .zip.name = sink->name };
	SM_TRY(sm_take(gathered->failure));
	SM_TRY(sm_source_open_temporary(&self.temporary));
	SM_TRY(sm_zip_create(&self.zip, self.temporary));
	sm_for_each(file, &gathered->recording)
		SM_TRY(add_file(&self, "recording", file, &self.recording));
	SM_TRY(add_side_files(&self));
	sm_manifest manifest = manifest_of(&self, notes);
	SM_TRY(add_manifest(&self, &manifest));
	SM_TRY(sm_zip_finish(&self.zip));

	/* Better to hear now that it is past a limit than once the originals have gone. */
	*ret = self.temporary->size;
	SM_TRY(sm_manifest_check(&manifest, sink->name, *ret));
	return copy_out(self.temporary, sink);
}
