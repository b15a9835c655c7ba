/* A pprof file's mappings, functions and locations, into the profile. */
#include "base/limits.h"
#include "input/pprof/parts.h"
#include "process/path.h"
#include <inttypes.h>

enum { MAPPING_START = 2, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_PATH, MAPPING_BUILD_ID };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME, FUNCTION_SOURCE, FUNCTION_START_LINE };

static enum sm_file_kind kind_of(const char *path, uint64_t start)
{
	if (!*path)
		return SM_FILE_PRENAMED;
	bool in_kernel =
		start >> 63 || sm_starts_with(path, SM_KERNEL_NAME) || sm_ends_with(path, ".ko");
	return in_kernel && sm_starts_with(path, "bpf_") ? SM_FILE_KERNEL_SYMBOL
							 : sm_kind_of_path(path, in_kernel);
}

struct sm_error *sm_pprof_mapping(struct sm_pprof_file *file, uint64_t id, uint64_t at,
				  uint32_t *ret)
{
	struct sm_profile *profile = file->profile;
	struct sm_pprof_part *part;
	if (!id)
		return sm_add_nameless_mapping(profile, ret);
	SM_TRY(sm_pprof_find(file, SM_PPROF_MAPPING, id, at, &part));
	if (part->id_plus_one) {
		*ret = part->id_plus_one - 1;
		return NULL;
	}
	struct sm_cursor message = sm_pprof_content(file, part);
	struct sm_pprof_numbers given = sm_pprof_numbers(&message);
	uint64_t start = given.of[MAPPING_START];
	struct sm_file_key key = { 0 };
	SM_TRY(sm_pprof_string(file, given.of[MAPPING_PATH], part->start, &key.path));
	SM_TRY(sm_pprof_string(file, given.of[MAPPING_BUILD_ID], part->start, &key.build_id));
	key.kind = kind_of(sm_string_of(profile, key.path), start);
	key.instance = sm_kind_is_kernel(key.kind)
			       ? start
			       : key.kind == SM_FILE_VDSO && start <= UINT32_MAX;

	struct sm_file *added = sm_table_put(&profile->files, &key);
	SM_TRY_ALLOC(added);
	added->origin = file->origin;
	SM_TRY(sm_profile_add_mapping(profile, sm_table_id(&profile->files, added), start,
				      SM_MAX(given.of[MAPPING_LIMIT], start) - start,
				      given.of[MAPPING_OFFSET], ret));
	if (key.kind == SM_FILE_KERNEL)
		profile->origins.items[file->origin].kernel = *ret;
	part->id_plus_one = *ret + 1;
	return NULL;
}

static struct sm_error *read_line(struct sm_pprof_file *file, struct sm_cursor message, uint64_t at)
{
	struct sm_pprof_numbers line = sm_pprof_numbers(&message);
	struct sm_pprof_part *part;
	if (message.failed)
		return sm_error_bad_data(
			file->name, at,
			"the data is damaged: a line of this location is malformed");
	if (!line.of[LINE_FUNCTION])
		return NULL;
	SM_TRY(sm_check_inlining(file->name, at, file->lines.count + 1));
	SM_TRY(sm_pprof_find(file, SM_PPROF_FUNCTION, line.of[LINE_FUNCTION], at, &part));
	message = sm_pprof_content(file, part);
	struct sm_pprof_numbers given = sm_pprof_numbers(&message);
	struct sm_function_key function = { .start_line = (uint32_t)given.of[FUNCTION_START_LINE] };
	SM_TRY(sm_pprof_string(file, given.of[FUNCTION_NAME], part->start, &function.name));
	SM_TRY(sm_pprof_string(file, given.of[FUNCTION_SYSTEM_NAME], part->start,
			       &function.system_name));
	SM_TRY(sm_pprof_string(file, given.of[FUNCTION_SOURCE], part->start, &function.source));
	function.name = function.name ? function.name : function.system_name;
	if (!function.system_name && !sm_is_stand_in(sm_string_of(file->profile, function.name)))
		function.system_name = function.name;
	SM_TRY_ALLOC(!function.name ||
		     sm_vec_push(&file->lines, (struct sm_named_line){
						       function, (uint32_t)line.of[LINE_NUMBER] }));
	return NULL;
}

static struct sm_error *add_location(struct sm_pprof_file *file, const struct sm_pprof_part *part,
				     uint32_t *ret)
{
	struct sm_profile *profile = file->profile;
	struct sm_cursor message = sm_pprof_content(file, part), again = message;
	struct sm_pprof_numbers given = sm_pprof_numbers(&again);
	uint64_t address = given.of[LOCATION_ADDRESS];
	file->lines.count = 0;
	for (struct sm_field field; sm_next_field(&message, &field);)
		if (field.number == LOCATION_LINE)
			SM_TRY(read_line(file, sm_field_content(&field), part->start));
	const struct sm_function_key *only =
		file->lines.count == 1 ? &file->lines.items[0].function : NULL;
	*ret = only			      ? sm_marker_named(profile, only->name)
	       : file->lines.count || address ? SM_MARKER_COUNT
					      : SM_MARKER_UNKNOWN;
	if (*ret != SM_MARKER_COUNT)
		return NULL;

	uint32_t id;
	SM_TRY(sm_pprof_mapping(file, given.of[LOCATION_MAPPING], part->start, &id));
	const struct sm_mapping *mapping = &profile->mappings.items[id];
	const struct sm_file_key *key = &sm_file_of(profile, id)->key;
	uint64_t position = mapping->key.position + (address - mapping->start);
	if (!file->lines.count && sm_marker_named(profile, key->path) == SM_MARKER_LOST) {
		*ret = SM_MARKER_LOST;
		return NULL;
	}
	/* A stand-in gets another chance of a name, if its file can be looked for. */
	bool can_be_named = key->kind != SM_FILE_ANONYMOUS && key->kind != SM_FILE_PRENAMED;
	if (only && !only->system_name && can_be_named &&
	    address - mapping->start < mapping->key.length)
		file->lines.count = 0;
	return sm_profile_add_named(profile, id, position, file->lines.items, file->lines.count,
				    NULL, ret);
}

struct sm_error *sm_pprof_location(struct sm_pprof_file *file, uint64_t id, uint64_t at,
				   uint32_t *ret)
{
	struct sm_pprof_part *part;
	SM_TRY(sm_pprof_find(file, SM_PPROF_LOCATION, id, at, &part));
	if (sm_unlikely(!part->id_plus_one)) {
		SM_TRY(add_location(file, part, ret));
		part->id_plus_one = *ret + 1;
	}
	*ret = part->id_plus_one - 1;
	return NULL;
}
