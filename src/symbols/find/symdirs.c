#include "symbols/find/symdirs.h"

#include "base/arena.h"
#include "symbols/elf/file.h"
#include "symbols/elf/module_name.h"
#include <fts.h>
#include <pthread.h>

struct entry {
	const char *key; /* a build id, a compressed module's name, or the name of split DWARF */
	const char *path;
	size_t order;
};

struct sm_symdirs {
	const char *const *folders;
	pthread_mutex_t lock; /* held while the rest is filled; it never changes afterwards */
	bool indexed;
	SM_VEC(struct entry) entries; /* sorted */
	struct sm_arena arena;
};

struct sm_error *sm_symdirs_new(const char *const *folders, struct sm_symdirs **ret)
{
	SM_TRY_ALLOC(*ret = malloc(sizeof(**ret)));
	**ret = (struct sm_symdirs){ .folders = folders, .lock = PTHREAD_MUTEX_INITIALIZER };
	return NULL;
}

void sm_symdirs_free(struct sm_symdirs *symdirs)
{
	if (!symdirs)
		return;
	sm_vec_free(&symdirs->entries);
	sm_arena_free(&symdirs->arena);
	free(symdirs);
}

/* Recordings pad short ids with zeros. */
static struct sm_text key_of_build_id(const char *build_id)
{
	struct sm_text key = sm_text_of(build_id);
	while (key.length && key.chars[key.length - 1] == '0')
		key.length--;
	return key;
}

static struct sm_error *add_entry(struct sm_symdirs *symdirs, struct sm_text key, const char *path)
{
	struct entry entry = { sm_arena_string(&symdirs->arena, key),
			       sm_arena_string(&symdirs->arena, sm_text_of(path)),
			       symdirs->entries.count };
	SM_TRY_ALLOC(entry.key && entry.path && sm_vec_push(&symdirs->entries, entry));
	return NULL;
}

static struct sm_error *index_file(struct sm_symdirs *symdirs, const char *path)
{
	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	enum sm_elf_outcome outcome;
	SM_TRY(sm_elf_open(path, &outcome, &file));
	if (file && *file->build_id)
		return add_entry(symdirs, key_of_build_id(file->build_id), path);
	GElf_Shdr header;
	if (file && sm_elf_debug_section(file, ".debug_info.dwo", &header))
		return add_entry(symdirs, sm_text_of(sm_base_name(path)), path);
	if (outcome != SM_ELF_DAMAGED || !strstr(sm_base_name(path), ".ko."))
		return NULL;
	char name[SM_MODULE_NAME_SIZE];
	sm_module_name(path, name);
	return add_entry(symdirs, sm_text_of(name), path);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links to files are followed, but not links to folders: one to / would never end. */
static struct sm_error *index_folder(struct sm_symdirs *symdirs, const char *folder)
{
	char *const roots[] = { (char *)folder, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
	if (!tree)
		return sm_error_system(folder, "search for symbols");
	struct sm_error *err = NULL;
	for (const FTSENT *node; !err && (node = fts_read(tree));)
		if (node->fts_info == FTS_F || node->fts_info == FTS_SL)
			err = index_file(symdirs, node->fts_path);
	fts_close(tree);
	return err;
}

static int by_key(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = strcmp(a->key, b->key);
	return order ? order : SM_COMPARE(a->order, b->order);
}

static struct sm_error *index_once(struct sm_symdirs *symdirs)
{
	struct sm_error *err = NULL;
	pthread_mutex_lock(&symdirs->lock);
	if (!symdirs->indexed) {
		for (const char *const *folder = symdirs->folders; *folder && !err; folder++)
			err = index_folder(symdirs, *folder);
		sm_vec_sort(&symdirs->entries, by_key);
		symdirs->indexed = true;
	}
	pthread_mutex_unlock(&symdirs->lock);
	return err;
}

static struct sm_error *add_matches(const struct sm_symdirs *symdirs, struct sm_text text,
				    struct sm_paths *ret)
{
	SM_AUTO_FREE char *key = strndup(text.chars, text.length);
	SM_TRY_ALLOC(key);
	for (size_t i = sm_partition_point(entry, &symdirs->entries, strcmp(entry->key, key) < 0);
	     i < symdirs->entries.count && strcmp(symdirs->entries.items[i].key, key) == 0; i++)
		SM_TRY_ALLOC(sm_vec_push(ret, symdirs->entries.items[i].path));
	return NULL;
}

struct sm_error *sm_symdirs_find(struct sm_symdirs *symdirs, const char *build_id,
				 const char *module, struct sm_paths *ret)
{
	SM_TRY(index_once(symdirs));
	SM_TRY(add_matches(symdirs, key_of_build_id(build_id), ret));
	if (!module)
		return NULL;
	char name[SM_MODULE_NAME_SIZE];
	sm_module_name(module, name);
	return add_matches(symdirs, sm_text_of(name), ret);
}

struct sm_error *sm_symdirs_find_split(struct sm_symdirs *symdirs, const char *name,
				       struct sm_paths *ret)
{
	SM_TRY(index_once(symdirs));
	return add_matches(symdirs, sm_text_of(name), ret);
}
