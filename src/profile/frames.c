#include "profile/frames.h"

void sm_frames_free(struct sm_frames *frames)
{
	sm_vec_free(&frames->by_location);
	sm_vec_free(&frames->stack);
	sm_arena_free(&frames->arena);
}

struct sm_error *sm_frames_get(struct sm_frames *frames, const struct sm_profile *profile,
			       uint32_t id, const struct sm_frame **ret)
{
	static const enum sm_frame_kind markers[SM_MARKER_COUNT] = {
		[SM_MARKER_UNKNOWN] = SM_FRAME_UNMAPPED,
		[SM_MARKER_LOST] = SM_FRAME_LOST,
		[SM_MARKER_TRUNCATED] = SM_FRAME_TRUNCATED,
	};
	SM_TRY_ALLOC(sm_vec_fill_to(&frames->by_location, (size_t)id + 1));
	if ((*ret = frames->by_location.items[id]))
		return NULL;

	const struct sm_location *location = &profile->locations.items[id];
	const struct sm_file_key *file = &profile->files.items[location->key.file].key;
	struct sm_frame frame = { location->key.file ? SM_FRAME_IN_FILE
						     : markers[location->key.position],
				  sm_string_of(profile, file->path),
				  sm_string_of(profile, file->build_id) };
	if (location->key.file)
		frame.offset =
			file->kind == SM_FILE_ANONYMOUS
				? location->key.position
				: sm_mapping_offset(&profile->mappings.items[location->mapping],
						    location->key.position);
	for (uint32_t line = location->key.file ? location->line_count : 0; line--;) {
		const struct sm_function_key *function = sm_function_at(profile, location, line);
		struct sm_frame_name name = {
			sm_string_of(profile, function->name),
			sm_string_of(profile, function->system_name),
			sm_string_of(profile, function->source),
			profile->lines.items[location->first_line + line].number, frame.name
		};
		if (function->system_name)
			SM_TRY_ALLOC(frame.name =
					     sm_arena_copy(&frames->arena, &name, sizeof(name)));
	}
	SM_TRY_ALLOC(*ret = frames->by_location.items[id] =
			     sm_arena_copy(&frames->arena, &frame, sizeof(frame)));
	return NULL;
}
