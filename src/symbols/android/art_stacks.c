#include "symbols/android/art_stacks.h"

#include "profile/extract.h"
#include "symbols/android/art.h"

static struct sm_art_frame shape_of(const struct sm_recorded_names *recorded,
				    const struct sm_profile *profile, uint32_t id)
{
	const struct sm_location *location = &profile->locations.items[id];
	const struct sm_file *file = &profile->files.items[location->key.file];
	if (!sm_simpleperf_of_file(recorded, file) || !location->line_count)
		return (struct sm_art_frame){ .id = id };
	const struct sm_function_key *function =
		sm_function_at(profile, location, location->line_count - 1);
	return (struct sm_art_frame){
		.id = id,
		.execution = file->key.kind == SM_FILE_DEX	   ? SM_EXECUTION_INTERPRETED
			     : file->key.kind == SM_FILE_JIT_CACHE ? SM_EXECUTION_JIT
								   : SM_EXECUTION_NATIVE,
		.in_libart = sm_art_code_of(sm_string_of(profile, file->key.path),
					    SM_AS_SIMPLEPERF) == SM_ART_RUNTIME,
		.is_trampoline = sm_is_jni_trampoline(sm_string_of(profile, function->system_name),
						      SM_AS_SIMPLEPERF),
		.method = function->system_name ? function->name : 0,
	};
}

static struct sm_error *simplify_all(const struct sm_art_frame *by_location, bool show_art,
				     struct sm_profile *profile, bool *changed)
{
	SM_AUTO_VEC struct sm_ids frames = { 0 };
	SM_AUTO_VEC SM_VEC(struct sm_art_frame) shapes = { 0 };
	sm_for_each(sample, &profile->samples) {
		SM_TRY(sm_stacks_get(&profile->stacks, sample->stack, &frames));
		shapes.count = 0;
		SM_TRY_ALLOC(sm_vec_reserve(&shapes, frames.count));
		sm_for_each(frame, &frames)
			shapes.items[shapes.count++] = by_location[*frame];
		size_t kept = sm_art_simplify(shapes.items, shapes.count, show_art);
		if (kept == frames.count)
			continue;
		for (size_t i = 0; i < kept; i++)
			frames.items[i] = shapes.items[i].id;
		SM_TRY(sm_stacks_intern(&profile->stacks, frames.items, kept, NULL,
					&sample->stack));
		*changed = true;
	}
	return NULL;
}

struct sm_error *sm_simplify_art_stacks(const struct sm_recorded_names *recorded, bool show_art,
					struct sm_profile **profile)
{
	if (!recorded->origins.count)
		return NULL;
	SM_AUTO_FREE struct sm_art_frame *by_location =
		sm_new_array((*profile)->locations.count, sizeof(*by_location));
	SM_TRY_ALLOC(by_location);
	for (uint32_t id = 0; id < (*profile)->locations.count; id++)
		by_location[id] = shape_of(recorded, *profile, id);
	bool changed = false;
	SM_TRY(simplify_all(by_location, show_art, *profile, &changed));
	if (!changed)
		return NULL;

	/* A copy sums the samples that have become equal, and leaves the old stacks behind. */
	SM_AUTO_VEC struct sm_ids all = { 0 };
	for (uint32_t id = 0; id < (*profile)->samples.count; id++)
		SM_TRY_ALLOC(sm_vec_push(&all, id));
	return sm_profile_keep(profile, &all);
}
