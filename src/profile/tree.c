#include "profile/tree.h"

struct sm_error *sm_tree_add(struct sm_tree *tree, const struct sm_profile *profile,
			     sm_frame_chooser *choose, void *context, struct sm_ids *ret)
{
	const struct sm_stacks *stacks = &profile->stacks;
	SM_AUTO_FREE uint32_t *by_line = sm_new_array(profile->lines.count, sizeof(*by_line));
	SM_TRY_ALLOC(by_line && sm_vec_fill_to(ret, stacks->segments.count));
	SM_TRY_ALLOC(sm_table_put(tree, &((struct sm_node_key){ 0, SM_NO_FRAME })));
	sm_for_each(location, &profile->locations)
		for (uint32_t line = location->line_count; line--;)
			SM_TRY(choose(context, location, line,
				      &by_line[location->first_line + line]));

	for (size_t id = 1; id < stacks->segments.count; id++) {
		const struct sm_segment *segment = &stacks->segments.items[id];
		struct sm_node_key key = { ret->items[segment->parent] };
		for (uint32_t i = segment->length; i--;) {
			const struct sm_location *location =
				&profile->locations.items[stacks->frames.items[segment->start + i]];
			for (uint32_t line = location->line_count; line--;) {
				if ((key.frame = by_line[location->first_line + line]) ==
				    SM_NO_FRAME)
					continue;
				/* A node's first child was added right after it, and is often the
				 * one. */
				const struct sm_node *next = tree->items + key.parent + 1;
				if (key.parent + 1 == tree->count ||
				    memcmp(&next->key, &key, sizeof(key)) != 0)
					SM_TRY_ALLOC(next = sm_table_put(tree, &key));
				key.parent = sm_table_id(tree, next);
			}
		}
		ret->items[id] = key.parent;
	}
	return NULL;
}

/* Folded stacks say it in the name, as stackcollapse writes them; traces, in a tag or the path. */
enum sm_code_kind sm_code_kind_of(const struct sm_profile *profile,
				  const struct sm_location *location)
{
	const struct sm_file_key *file = &profile->files.items[location->key.file].key;
	const char *name = sm_string_of(profile, sm_function_at(profile, location, 0)->name),
		   *path = sm_string_of(profile, file->path);
	if (file->kind == SM_FILE_NONE)
		return SM_CODE_NONE;
	if (sm_kind_is_kernel(file->kind) || sm_ends_with(name, "_[k]") ||
	    sm_starts_with(path, "[kernel") || strcmp(path, "/kernel") == 0)
		return SM_CODE_KERNEL;
	bool is_managed = file->kind == SM_FILE_ANONYMOUS || file->kind == SM_FILE_JITDUMP ||
			  file->kind == SM_FILE_JIT_CACHE || file->kind == SM_FILE_DEX;
	return is_managed || sm_ends_with(name, "_[j]") || sm_ends_with(name, " [jit]") ||
			       sm_ends_with(path, ".dump")
		       ? SM_CODE_JIT
		       : SM_CODE_USER;
}

bool sm_line_is_inlined(const struct sm_profile *profile, const struct sm_location *location,
			uint32_t line)
{
	return line + 1 < location->line_count ||
	       sm_ends_with(sm_string_of(profile, sm_function_at(profile, location, line)->name),
			    "_[i]");
}
