#include "process/catalog.h"

#include "base/text.h"
#include "process/path.h"

void sm_catalog_free(struct sm_catalog *catalog)
{
	sm_table_free(&catalog->paths);
	sm_table_free(&catalog->given);
}

static struct sm_error *intern_build_id(struct sm_catalog *catalog, const struct sm_build_id *id,
					sm_string *ret)
{
	char hex[2 * SM_BUILD_ID_SIZE + 1];
	sm_to_hex(id->bytes, id->size, hex);
	bool zero = !hex[strspn(hex, "0")];
	return sm_intern(catalog->profile, zero ? "" : hex, ret);
}

static struct sm_error *know_path(struct sm_catalog *catalog, struct sm_text path,
				  struct sm_known_path **ret)
{
	sm_string id;
	SM_TRY(sm_strings_intern(&catalog->profile->strings, path, &id));
	SM_TRY_ALLOC(*ret = sm_table_put(&catalog->paths, &id));
	return NULL;
}

struct sm_error *sm_catalog_give_build_ids(struct sm_catalog *catalog, const char *const *pairs)
{
	for (; pairs && *pairs; pairs++) {
		const char *equals = strrchr(*pairs, '=');
		struct sm_build_id id;
		sm_string path;
		sm_build_id_parse(equals + 1, &id);
		SM_TRY(sm_strings_intern(&catalog->profile->strings,
					 (struct sm_text){ *pairs, (size_t)(equals - *pairs) },
					 &path));
		struct sm_given_build_id *given = sm_table_put(&catalog->given, &path);
		SM_TRY_ALLOC(given);
		SM_TRY(intern_build_id(catalog, &id, &given->build_id));
	}
	return NULL;
}

sm_string sm_catalog_given_build_id(const struct sm_catalog *catalog,
				    const struct sm_file_key *file)
{
	const struct sm_given_build_id *given = sm_table_find(&catalog->given, &file->path);
	if (!given && file->kind == SM_FILE_KERNEL) {
		sm_string image =
			sm_strings_find(&catalog->profile->strings, sm_text_of(SM_KERNEL_NAME));
		given = image ? sm_table_find(&catalog->given, &image) : NULL;
	}
	return given ? given->build_id : 0;
}

/* perf lists the kernel under the path of its vmlinux when it found one. */
static bool may_be_kernel_image(const struct sm_build_id_entry *entry)
{
	const char *name = sm_base_name(entry->path);
	return entry->kernel && entry->path[0] != '[' && !strstr(name, ".ko") &&
	       !sm_starts_with(name, "bpf_");
}

struct sm_error *sm_catalog_update(struct sm_catalog *catalog, const struct sm_recording *recording)
{
	while (catalog->build_ids_taken < recording->build_ids.count) {
		const struct sm_build_id_entry *entry =
			&recording->build_ids.items[catalog->build_ids_taken++];
		struct sm_known_path *known;
		sm_string build_id;
		SM_TRY(intern_build_id(catalog, &entry->id, &build_id));
		SM_TRY(know_path(catalog, sm_text_of(entry->path), &known));
		known->ids_conflict |= known->build_id && known->build_id != build_id;
		known->build_id = build_id;
		if (sm_starts_with(entry->path, SM_KERNEL_NAME) ||
		    (!catalog->kernel_build_id && may_be_kernel_image(entry)))
			catalog->kernel_build_id = build_id;
	}
	return NULL;
}

static struct sm_error *add_file(struct sm_catalog *catalog, struct sm_file file, uint32_t *ret)
{
	struct sm_profile *profile = catalog->profile;
	size_t count = profile->files.count;
	file.origin = catalog->origin;
	/* A simpleperf recording has the names of only its own samples. */
	file.key.origin_plus_one =
		file.key.build_id && !catalog->simpleperf ? 0 : catalog->origin + 1;
	struct sm_file *added = sm_table_put(&profile->files, &file.key);
	SM_TRY_ALLOC(added);
	*ret = sm_table_id(&profile->files, added);
	if (*ret == count)
		*added = file;
	added->contested |= file.contested;
	if (!added->inode_generation && added->inode == file.inode)
		added->inode_generation = file.inode_generation;
	return NULL;
}

/* perf leaves the generation at 0 for mappings that it found in /proc. */
static bool inodes_differ(uint64_t inode, uint64_t generation, uint64_t other_inode,
			  uint64_t other_generation)
{
	if (!inode || !other_inode)
		return false;
	return inode != other_inode ||
	       (generation && other_generation && generation != other_generation);
}

static bool files_differ(const struct sm_file *a, const struct sm_file *b)
{
	return inodes_differ(a->inode, a->inode_generation, b->inode, b->inode_generation);
}

/* A copy of the machine's files has the last file of a path; on two devices, either is that. */
static void note_latest(struct sm_catalog *catalog, struct sm_known_path *known, uint64_t device,
			uint32_t file)
{
	struct sm_file *files = catalog->profile->files.items;
	if (files_differ(&files[known->latest_file], &files[file])) {
		files[known->latest_file].displaced = true;
		known->is_on_several_devices |= device != known->latest_device;
		files[file].displaced = known->is_on_several_devices;
	}
	known->latest_file = file;
	known->latest_device = device;
}

/*
 * The table gives ids by path, as they were when perf finished. If the path meant several files,
 * because it was rebuilt or lies in several containers, only the inode can tell whose id that is.
 */
static struct sm_error *add_file_by_path(struct sm_catalog *catalog, struct sm_known_path *known,
					 const struct sm_mmap *mmap, struct sm_file file,
					 uint32_t *ret)
{
	file.contested = known->ids_conflict;
	if (inodes_differ(known->inode, known->inode_generation, mmap->inode,
			  mmap->inode_generation)) {
		bool replaced = mmap->device == known->device;
		file.contested |= replaced;
		catalog->profile->files.items[known->file].contested |= replaced;
		if (file.contested || !file.key.build_id)
			file.key.instance = mmap->inode ^ mmap->inode_generation << 32;
	} else if (!known->inode_generation) {
		known->device = mmap->device;
		known->inode = mmap->inode;
		known->inode_generation = mmap->inode_generation;
	}
	SM_TRY(add_file(catalog, file, ret));
	known->file = known->file ? known->file : *ret;
	note_latest(catalog, known, mmap->device, *ret);
	return NULL;
}

static sm_string listed_build_id(const struct sm_catalog *catalog,
				 const struct sm_known_path *known, enum sm_file_kind kind)
{
	if (known && known->build_id)
		return known->build_id;
	return kind == SM_FILE_KERNEL ? catalog->kernel_build_id : 0;
}

static enum sm_file_kind kind_of(const struct sm_catalog *catalog, const struct sm_mmap *mmap,
				 const char *path, bool in_kernel)
{
	if (!catalog->simpleperf || in_kernel)
		return sm_kind_of_path(path, in_kernel);
	if (catalog->simpleperf->is_report)
		return SM_FILE_PRENAMED;
	if (mmap->protection & SM_PROTECTION_JIT)
		return SM_FILE_JIT_CACHE;
	const struct sm_recorded_file *recorded = sm_simpleperf_file(catalog->simpleperf, path);
	if (!recorded)
		return sm_kind_of_path(path, false);
	return recorded->kind == SM_RECORDED_DEX ? SM_FILE_DEX
	       : sm_starts_with(path, "[vdso")	 ? SM_FILE_VDSO
						 : SM_FILE_REGULAR;
}

static struct sm_error *adopt_jit_function(struct sm_profile *profile, const struct sm_mmap *mmap,
					   struct sm_file *file)
{
	const char *path = sm_string_of(profile, file->key.path);
	if (!sm_starts_with(path, SM_JIT_FUNCTION_PREFIX) || !sm_ends_with(path, "]"))
		return NULL;
	const char *name = path + strlen(SM_JIT_FUNCTION_PREFIX);
	file->key.instance = mmap->start; /* remapping gives no two the same */
	SM_TRY(sm_strings_intern(&profile->strings, (struct sm_text){ name, strlen(name) - 1 },
				 &file->jit_function));
	return sm_intern(profile, SM_JIT_NAME, &file->key.path);
}

struct sm_error *sm_catalog_file(struct sm_catalog *catalog, const struct sm_mmap *mmap,
				 bool in_kernel, uint32_t image, uint32_t *ret)
{
	struct sm_known_path *known;
	sm_string own_id;
	SM_TRY(know_path(catalog, mmap->path, &known));
	SM_TRY(intern_build_id(catalog, &mmap->build_id, &own_id));
	if (!known->build_id && !catalog->is_live)
		known->build_id = own_id;

	struct sm_file file = { .key.path = known->key,
				.pid = mmap->pid,
				.inode = mmap->inode,
				.inode_generation = mmap->inode_generation };
	file.key.kind =
		kind_of(catalog, mmap, sm_string_of(catalog->profile, known->key), in_kernel);
	file.key.build_id = own_id ? own_id : listed_build_id(catalog, known, file.key.kind);
	if (file.key.kind == SM_FILE_ANONYMOUS && file.key.build_id)
		file.key.kind = SM_FILE_REGULAR; /* a library loaded from memory */

	switch (file.key.kind) {
	case SM_FILE_ANONYMOUS:
		file.key.instance = image;
		SM_TRY(adopt_jit_function(catalog->profile, mmap, &file));
		break;
	case SM_FILE_DEX:
	case SM_FILE_JIT_CACHE:
		break;
	case SM_FILE_PRENAMED:
		file.key.instance = mmap->inode;
		break;
	case SM_FILE_VDSO:
		/* A 32-bit process has another vDSO under the same name. */
		file.key.instance = mmap->start <= UINT32_MAX;
		break;
	case SM_FILE_REGULAR:
		if (!own_id)
			return add_file_by_path(catalog, known, mmap, file, ret);
		break;
	default:
		file.key.instance = mmap->start; /* each boot places the kernel anew */
		break;
	}
	return add_file(catalog, file, ret);
}

struct sm_error *sm_catalog_kernel_symbol(struct sm_catalog *catalog,
					  const struct sm_ksymbol *symbol, uint32_t *ret)
{
	struct sm_file file = { .key = { .kind = SM_FILE_KERNEL_SYMBOL,
					 .instance = symbol->address } };
	SM_TRY(sm_strings_intern(&catalog->profile->strings, symbol->name, &file.key.path));
	return add_file(catalog, file, ret);
}

/* Whether it was deleted, and another file was mapped from its path. */
static bool has_successor(const struct sm_catalog *catalog, const struct sm_file *file)
{
	const struct sm_profile *profile = catalog->profile;
	sm_string path = sm_strings_find(
		&profile->strings, sm_path_before_deletion(sm_string_of(profile, file->key.path)));
	const struct sm_known_path *known = sm_table_find(&catalog->paths, &path);
	return known && path != file->key.path &&
	       files_differ(file, &profile->files.items[known->latest_file]);
}

void sm_catalog_finish(struct sm_catalog *catalog)
{
	/* The index keeps the old key, so later inputs make files of their own, which
	 * is harmless. */
	sm_for_each(file, &catalog->profile->files) {
		if (file->key.origin_plus_one != catalog->origin + 1 || file->key.build_id ||
		    file->key.kind == SM_FILE_ANONYMOUS)
			continue;
		const struct sm_known_path *known = sm_table_find(&catalog->paths, &file->key.path);
		file->key.build_id = listed_build_id(catalog, known, file->key.kind);
		if (!file->key.build_id)
			file->key.build_id = sm_catalog_given_build_id(catalog, &file->key);
		file->contested |= known && known->ids_conflict;
		file->displaced |= has_successor(catalog, file);
	}
}
