#include "symbols/find/binary.h"

struct sm_need sm_need_of_binary(const struct sm_binary *binary)
{
	if (*binary->build_id && !binary->contested && !binary->is_vdso)
		return (struct sm_need){ SM_NEED_BINARY, binary->build_id };
	return (struct sm_need){ binary->displaced ? SM_NEED_DISPLACED_BINARY : SM_NEED_BINARY,
				 binary->build_id, binary->name,
				 binary->places.count ? binary->places.items[0].inode : 0,
				 binary->instance };
}

void sm_binary_close(struct sm_binary *binary)
{
	if (binary->dwarf != binary->code && binary->dwarf != binary->debug)
		sm_elf_close(binary->dwarf);
	if (binary->debug != binary->code)
		sm_elf_close(binary->debug);
	sm_elf_close(binary->code);
	binary->code = binary->debug = binary->dwarf = NULL;
}

void sm_binary_free(struct sm_binary *binary)
{
	sm_binary_close(binary);
	sm_vec_free(&binary->places);
	sm_arena_free(&binary->arena);
	free(binary->rejection);
}

struct sm_error *sm_binary_add_place(struct sm_binary *binary, struct sm_place place, char *path)
{
	place.path = path ? sm_arena_string(&binary->arena, sm_text_of(path)) : NULL;
	free(path);
	SM_TRY_ALLOC(place.path && sm_vec_push(&binary->places, place));
	return NULL;
}

void sm_binaries_free(struct sm_binaries *binaries)
{
	sm_for_each(entry, &binaries->entries) {
		if (entry->binary)
			sm_binary_free(entry->binary);
		free(entry->binary);
	}
	sm_table_free(&binaries->entries);
	sm_vec_free(&binaries->by_file);
}

static struct sm_error *add_place(const struct sm_binaries *binaries, struct sm_binary *binary,
				  const struct sm_profile *profile, const struct sm_file *file)
{
	const struct sm_origin *origin = &profile->origins.items[file->origin];
	struct sm_place place = {
		.path = sm_string_of(profile, file->key.path),
		.pid = file->pid,
		.inode = file->inode,
		.inode_generation = file->inode_generation,
		.recorded_by = origin->modified,
		.same_kernel = sm_recorded_on_this_kernel(binaries->search, profile, origin),
		.other_kernel = sm_recorded_on_other_kernel(binaries->search,
							    sm_string_of(profile, origin->release)),
	};
	SM_TRY_ALLOC(sm_vec_push(&binary->places, place));
	return NULL;
}

static struct sm_error *assign_binary(struct sm_binaries *binaries,
				      const struct sm_profile *profile, uint32_t id)
{
	const struct sm_file *file = &profile->files.items[id];
	bool is_vdso = file->key.kind == SM_FILE_VDSO;
	if (file->key.kind != SM_FILE_REGULAR && !is_vdso)
		return NULL;
	bool by_id = file->key.build_id && !file->contested && !is_vdso;
	struct sm_bundle *bundle = sm_bundle_of(profile, file);
	struct sm_binary_key key = { file->key.build_id, by_id ? 0 : id,
				     sm_is_sealed(bundle) ? file->origin + 1 : 0 };
	struct sm_binary_entry *entry = sm_table_put(&binaries->entries, &key);
	SM_TRY_ALLOC(entry);
	if (!entry->binary) {
		SM_TRY_ALLOC(entry->binary = malloc(sizeof(*entry->binary)));
		*entry->binary = (struct sm_binary){
			.name = sm_string_of(profile, file->key.path),
			.build_id = sm_string_of(profile, file->key.build_id),
			.contested = file->contested,
			.is_vdso = is_vdso,
			.is_32_bit_vdso = is_vdso && file->key.instance,
			.bundle = bundle,
			.instance = file->key.instance,
		};
	}
	/* Unwinding may have searched before the recording showed a second file at that path. */
	if (!by_id && file->displaced && !entry->binary->displaced) {
		sm_binary_close(entry->binary);
		entry->binary->displaced = true;
		entry->binary->searched = false;
	}

	uint32_t plus_one = sm_table_id(&binaries->entries, entry) + 1;
	if (binaries->by_file.items[id] == plus_one)
		return NULL;
	binaries->by_file.items[id] = plus_one;
	return add_place(binaries, entry->binary, profile, file);
}

struct sm_error *sm_binaries_update(struct sm_binaries *binaries, const struct sm_profile *profile,
				    size_t first)
{
	SM_TRY_ALLOC(sm_vec_fill_to(&binaries->by_file, profile->files.count));
	for (size_t id = first; id < profile->files.count; id++)
		SM_TRY(assign_binary(binaries, profile, (uint32_t)id));
	return NULL;
}
