#include "symbols/jit/perf_map.h"

#include "base/file.h"
#include "base/text.h"
#include <ctype.h>
#include <inttypes.h>

static bool read_hex(char **text, uint64_t *ret)
{
	char *start = *text;
	*ret = strtoull(start, text, 16);
	return *text != start && isblank((unsigned char)**text);
}

static struct sm_error *read_map(const char *root, uint32_t pid, struct sm_bytes *ret)
{
	SM_AUTO_FREE char *path = sm_format("%s/tmp/perf-%" PRIu32 ".map", root, pid);
	SM_TRY_ALLOC(path);
	return sm_read_file_if_present(path, ret);
}

static uint64_t address_of(const struct sm_location_batch *batch, uint32_t location)
{
	return batch->profile->locations.items[location].key.position;
}

/* The file has no times. Where code was replaced, the later line is the better guess. */
static struct sm_error *apply_map(struct sm_bytes *map, struct sm_location_batch *batch)
{
	SM_AUTO_FREE const char **found = sm_new_array(batch->count, sizeof(*found));
	SM_TRY_ALLOC(found);
	const struct {
		const uint32_t *items;
		size_t count;
	} wanted = { batch->locations, batch->count };

	char *line;
	for (size_t position = 0; (line = sm_next_line(map, &position));) {
		uint64_t start, size;
		if (!read_hex(&line, &start) || !read_hex(&line, &size))
			continue;
		size_t i =
			sm_partition_point(location, &wanted, address_of(batch, *location) < start);
		for (; i < wanted.count && address_of(batch, wanted.items[i]) - start < size; i++)
			found[i] = line + strspn(line, " \t");
	}
	for (size_t i = 0; i < wanted.count; i++)
		if (found[i])
			SM_TRY(sm_names_add(&batch->names, wanted.items[i], found[i], ""));
	return NULL;
}

struct sm_error *sm_name_from_perf_map(const struct sm_binaries *binaries,
				       struct sm_location_batch *batch)
{
	const struct sm_search *search = binaries->search;
	const struct sm_profile *profile = batch->profile;
	const struct sm_file *file = sm_file_of_batch(batch);
	const char *release = sm_string_of(profile, profile->origins.items[file->origin].release);

	SM_AUTO_VEC struct sm_bytes map = { 0 };
	if (!file->pid)
		return NULL; /* a finished profile does not say whose memory it was */
	if (search->symfs)
		SM_TRY(read_map(search->symfs, file->pid, &map));
	/* A pid means nothing on another machine. */
	if (!map.count && !sm_recorded_on_other_kernel(search, release))
		SM_TRY(read_map("", file->pid, &map));
	if (!map.count)
		batch->names.why_unnamed = SM_UNNAMED_NO_JIT_MAP;
	SM_AUTO_FREE char *path = sm_format("/tmp/perf-%" PRIu32 ".map", file->pid);
	SM_TRY_ALLOC(path && (batch->names.subject =
				      sm_arena_string(&batch->names.arena, sm_text_of(path))));
	if (map.count)
		SM_TRY(sm_names_credit(&batch->names, path));
	return apply_map(&map, batch);
}
