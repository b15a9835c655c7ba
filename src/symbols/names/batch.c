#include "symbols/names/batch.h"

void sm_location_batch_free(struct sm_location_batch *batch)
{
	sm_names_free(&batch->names);
	sm_vec_free(&batch->sources);
}

struct sm_error *sm_location_batch_credit(struct sm_location_batch *batch, uint32_t file,
					  const char *path)
{
	struct sm_symbols_from source = { file,
					  sm_arena_string(&batch->names.arena, sm_text_of(path)) };
	SM_TRY_ALLOC(source.path && sm_vec_push(&batch->sources, source));
	return NULL;
}

static struct sm_error *commit_sources(const struct sm_location_batch *batch,
				       struct sm_profile *profile)
{
	sm_string of_all = 0;
	if (batch->names.read_from)
		SM_TRY(sm_intern(profile, batch->names.read_from, &of_all));
	sm_for_each(source, &batch->sources)
		SM_TRY(sm_intern(profile, source->path,
				 &profile->files.items[source->file].symbols_from));
	for (size_t i = 0; i < batch->count; i++) {
		uint32_t id = profile->locations.items[batch->locations[i]].key.file;
		struct sm_file *file = &profile->files.items[id];
		file->symbols_from = of_all ? of_all : file->symbols_from;
		file->why_unnamed = batch->names.why_unnamed;
	}
	return NULL;
}

struct sm_error *sm_location_batch_commit(const struct sm_location_batch *batch,
					  struct sm_profile *profile)
{
	const struct sm_names *names = &batch->names;
	SM_TRY(commit_sources(batch, profile));
	SM_AUTO_FREE struct sm_function_key *keys =
		sm_new_array(names->functions.count, sizeof(*keys));
	SM_TRY_ALLOC(keys);
	for (size_t i = 0; i < names->functions.count; i++) {
		const struct sm_function_name *function = &names->functions.items[i];
		SM_TRY(sm_intern(profile, function->name, &keys[i].name));
		SM_TRY(sm_intern(profile, function->system_name, &keys[i].system_name));
		SM_TRY(sm_intern(profile, function->source ? function->source : "",
				 &keys[i].source));
		keys[i].start_line = function->start_line;
	}
	sm_for_each(frame, &names->frames) {
		SM_TRY(sm_profile_add_line(profile, frame->place, keys[frame->function],
					   frame->line));
		struct sm_file *file =
			&profile->files.items[profile->locations.items[frame->place].key.file];
		file->has_functions = true;
		file->has_lines |= frame->line != 0;
	}
	return NULL;
}
