#include "record/simpleperf.h"

#include "base/unpack.h"
#include "record/simpleperf_file.pb-c.h"
#include <inttypes.h>
#include <stdio.h>

void sm_simpleperf_free(struct sm_simpleperf *simpleperf)
{
	if (!simpleperf)
		return;
	sm_for_each(file, &simpleperf->files)
		sm_vec_free(&file->symbols);
	sm_vec_free(&simpleperf->files);
	sm_vec_free(&simpleperf->kallsyms);
	sm_arena_free(&simpleperf->arena);
	free(simpleperf);
}

static struct sm_error *add_file(struct sm_simpleperf *self, const char *path, uint32_t kind,
				 uint64_t min_address)
{
	struct sm_recorded_file file = { .kind = SM_MIN(kind, (uint32_t)SM_RECORDED_UNKNOWN),
					 .min_address = min_address };
	SM_TRY_ALLOC((file.path = sm_arena_string(&self->arena, sm_text_of(path))) &&
		     sm_vec_push(&self->files, file));
	return NULL;
}

static struct sm_error *add_symbol(struct sm_simpleperf *self, uint64_t start, uint32_t length,
				   const char *name)
{
	struct sm_recorded_file *file = sm_vec_last(&self->files);
	struct sm_recorded_symbol symbol = { start, length,
					     sm_arena_string(&self->arena, sm_text_of(name)) };
	SM_TRY_ALLOC(symbol.name && sm_vec_push(&file->symbols, symbol));
	return NULL;
}

static struct sm_error *read_plain_entry(struct sm_simpleperf *self, struct sm_cursor *cur)
{
	const char *path = sm_cursor_string(cur);
	uint32_t kind = sm_cursor_u32(cur);
	uint64_t min_address = sm_cursor_u64(cur);
	uint32_t count = sm_cursor_u32(cur);
	if (cur->failed)
		return NULL;
	SM_TRY(add_file(self, path, kind, min_address));
	for (; count; count--) {
		uint64_t start = sm_cursor_u64(cur);
		uint32_t length = sm_cursor_u32(cur);
		const char *name = sm_cursor_string(cur);
		if (cur->failed)
			return NULL;
		SM_TRY(add_symbol(self, start, length, name));
	}
	/* Old recordings end the entry here. */
	bool placed =
		(kind == SM_RECORDED_ELF || kind == SM_RECORDED_MODULE) && sm_cursor_left(cur);
	sm_vec_last(&self->files)->offset = placed ? sm_cursor_u64(cur) : SM_UNKNOWN_OFFSET;
	return NULL;
}

static struct sm_error *read_protobuf_entry(struct sm_simpleperf *self, struct sm_cursor *cur)
{
	SM_GUARD(sm_unpacker_free) struct sm_unpacker unpacker = { 0 };
	Sm__Simpleperf__File *file;
	SM_TRY(sm_unpack(&unpacker, &sm__simpleperf__file__descriptor, cur->data, cur->len, &file));
	cur->failed = !file;
	if (!file)
		return NULL;
	SM_TRY(add_file(self, file->path, file->kind, file->min_vaddr));
	for (size_t i = 0; i < file->n_symbol; i++)
		SM_TRY(add_symbol(self, file->symbol[i]->vaddr, file->symbol[i]->len,
				  file->symbol[i]->name));
	const Sm__Simpleperf__Placement *placement = file->elf ? file->elf : file->module;
	sm_vec_last(&self->files)->offset = placement ? placement->offset : 0;
	return NULL;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct sm_recorded_symbol *a = left, *b = right;
	return a->start != b->start ? SM_COMPARE(a->start, b->start) : strcmp(a->name, b->name);
}

void sm_recorded_file_sort(struct sm_recorded_file *file)
{
	sm_vec_sort(&file->symbols, compare_symbols);
}

static int compare_paths(const void *left, const void *right)
{
	const struct sm_recorded_file *a = left, *b = right;
	int order = strcmp(a->path, b->path);
	return order ? order : SM_COMPARE(b->symbols.count, a->symbols.count);
}

struct sm_error *sm_simpleperf_read_files(struct sm_simpleperf *self, bool is_protobuf,
					  struct sm_cursor *cur)
{
	while (sm_cursor_left(cur) && !cur->failed) {
		struct sm_cursor entry = { .len = sm_cursor_u32(cur), .swap = cur->swap };
		if (!(entry.data = sm_cursor_take(cur, entry.len)))
			break;
		size_t whole = self->files.count;
		SM_TRY(is_protobuf ? read_protobuf_entry(self, &entry)
				   : read_plain_entry(self, &entry));
		/* Half an entry may lack the offset that its symbols depend on. */
		cur->failed = entry.failed;
		if (entry.failed && self->files.count > whole)
			sm_vec_last(&self->files)->symbols.count = 0;
	}
	sm_for_each(file, &self->files)
		sm_recorded_file_sort(file);
	sm_vec_sort(&self->files, compare_paths);
	return NULL;
}

struct sm_error *sm_simpleperf_copy_files(struct sm_cursor feature, bool is_protobuf,
					  bool (*is_wanted)(const struct sm_recorded_file *),
					  struct sm_bytes *ret)
{
	while (sm_cursor_left(&feature)) {
		struct sm_cursor entry = feature;
		if (!sm_cursor_take(&feature, sm_cursor_u32(&feature)))
			break;
		size_t start = entry.pos;
		entry.len = feature.pos;
		struct sm_simpleperf *one = calloc(1, sizeof(*one));
		SM_TRY_ALLOC(one);
		struct sm_error *err = sm_simpleperf_read_files(one, is_protobuf, &entry);
		bool keeps = !entry.failed && one->files.count && is_wanted(one->files.items);
		sm_simpleperf_free(one);
		SM_TRY(err);
		SM_TRY_ALLOC(!keeps ||
			     sm_vec_append(ret, feature.data + start, feature.pos - start));
	}
	return NULL;
}

const struct sm_recorded_file *sm_simpleperf_file(const struct sm_simpleperf *self,
						  const char *path)
{
	if (!self)
		return NULL;
	size_t at = sm_partition_point(file, &self->files, strcmp(file->path, path) < 0);
	return at < self->files.count && strcmp(self->files.items[at].path, path) == 0
		       ? &self->files.items[at]
		       : NULL;
}

const struct sm_recorded_file *sm_simpleperf_symbol_map(const struct sm_simpleperf *self,
							uint32_t pid)
{
	char name[32];
	snprintf(name, sizeof(name), "perf-%" PRIu32 ".map", pid);
	return sm_simpleperf_file(self, name);
}

const char *sm_simpleperf_meta(const struct sm_simpleperf *self, const char *key)
{
	struct sm_cursor cur = self ? self->meta : (struct sm_cursor){ 0 };
	for (;;) {
		const char *found = sm_cursor_string(&cur), *value = sm_cursor_string(&cur);
		if (cur.failed || strcmp(found, key) == 0)
			return value;
	}
}

const struct sm_recorded_symbol *sm_recorded_symbol_below(const struct sm_recorded_file *file,
							  uint64_t address)
{
	size_t count =
		file ? sm_partition_point(symbol, &file->symbols, symbol->start <= address) : 0;
	return count ? &file->symbols.items[count - 1] : NULL;
}

uint64_t sm_recorded_address(const struct sm_recorded_file *file, uint64_t address,
			     uint64_t distance, uint64_t offset)
{
	bool placed = file->offset != SM_UNKNOWN_OFFSET;
	switch (file->kind) {
	case SM_RECORDED_MODULE:
		return distance - (placed ? file->offset : 0) + file->min_address;
	case SM_RECORDED_DEX:
		return distance + offset;
	case SM_RECORDED_ELF:
		return distance + (placed ? offset - file->offset : 0) + file->min_address;
	default:
		return address;
	}
}
