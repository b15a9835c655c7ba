#include "symbols/jit/perf_map.h"

#include "base/file.h"
#include "base/text.h"
#include "process/live.h"
#include "symbols/jit/held_map.h"
#include <ctype.h>
#include <inttypes.h>

#define MAP_PATH "/tmp/perf-%" PRIu32 ".map"

static bool read_hex(char **text, uint64_t *ret)
{
	char *start = *text;
	*ret = strtoull(start, text, 16);
	return *text != start && isblank((unsigned char)**text);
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

static struct sm_need need_of(const struct sm_file *file)
{
	return (struct sm_need){ SM_NEED_PERF_MAP, .number = file->pid };
}

static struct sm_error *try_packed(struct sm_bundle *bundle, struct sm_location_batch *batch,
				   struct sm_bytes *map)
{
	SM_GUARD(sm_source_close_at) struct sm_source *packed = NULL;
	SM_TRY(sm_bundle_open(bundle, need_of(sm_file_of_batch(batch)), 0, &packed));
	if (!packed)
		return NULL;
	SM_TRY(sm_read_source(packed, map));
	return sm_names_credit(&batch->names, packed->name);
}

/* Does nothing once there is a map. */
static struct sm_error *try_map(const char *root, uint32_t pid, struct sm_names *names,
				struct sm_bytes *map)
{
	if (map->count || !root || !pid)
		return NULL;
	SM_AUTO_FREE char *path = sm_format("%s" MAP_PATH, root, pid);
	SM_TRY_ALLOC(path);
	SM_TRY(sm_read_file_if_present(path, map));
	return map->count ? sm_names_credit(names, path) : NULL;
}

/* 0 unless the process that has the pid now also has code where the samples were. */
static struct sm_error *find_inner_pid(const struct sm_location_batch *batch, uint32_t pid,
				       uint32_t *ret)
{
	SM_GUARD(sm_live_mappings_free) struct sm_live_mappings live = { 0 };
	SM_TRY(sm_live_mappings_read(pid, &live));
	*ret = 0;
	for (size_t i = 0; i < batch->count; i++) {
		uint64_t address = address_of(batch, batch->locations[i]);
		size_t at = sm_partition_point(mapping, &live, mapping->limit <= address);
		if (at < live.count && live.items[at].start <= address)
			return sm_live_inner_pid(pid, ret);
	}
	return NULL;
}

static struct sm_error *find_map(const struct sm_search *search, struct sm_location_batch *batch,
				 struct sm_bytes *ret)
{
	const struct sm_profile *profile = batch->profile;
	const struct sm_file *file = sm_file_of_batch(batch);
	struct sm_bundle *bundle = sm_bundle_of(profile, file);
	SM_TRY(try_packed(bundle, batch, ret));
	SM_TRY(try_map(search->symfs, file->pid, &batch->names, ret));
	/* A pid means nothing on another machine. */
	const char *release = sm_string_of(profile, profile->origins.items[file->origin].release);
	if (ret->count || sm_is_sealed(bundle) || sm_recorded_on_other_kernel(search, release))
		return NULL;
	if (search->held)
		return sm_read_held_perf_map(search->held, file->pid, ret);

	/* A process in a container writes to its own /tmp, under the pid that it has there. */
	uint32_t inner_pid;
	SM_AUTO_FREE char *root = sm_format("/proc/%" PRIu32 "/root", file->pid);
	SM_TRY_ALLOC(root);
	SM_TRY(find_inner_pid(batch, file->pid, &inner_pid));
	SM_TRY(try_map(root, inner_pid, &batch->names, ret));
	return try_map("", file->pid, &batch->names, ret);
}

struct sm_error *sm_name_from_perf_map(const struct sm_binaries *binaries,
				       struct sm_location_batch *batch)
{
	const struct sm_file *file = sm_file_of_batch(batch);
	if (file->jit_function) {
		const char *name = sm_string_of(batch->profile, file->jit_function);
		for (size_t i = 0; i < batch->count; i++)
			SM_TRY(sm_names_add(&batch->names, batch->locations[i], name, ""));
		return NULL;
	}
	if (!file->pid)
		return NULL; /* a finished profile does not say whose memory it was */

	SM_AUTO_VEC struct sm_bytes map = { 0 };
	SM_TRY(find_map(binaries->search, batch, &map));
	if (!map.count)
		batch->names.why_unnamed = SM_UNNAMED_NO_JIT_MAP;
	else
		sm_bundle_keep_text(sm_bundle_of(batch->profile, file), need_of(file),
				    batch->names.read_from, &map);
	SM_AUTO_FREE char *path = sm_format(MAP_PATH, file->pid);
	SM_TRY_ALLOC(path && (batch->names.subject =
				      sm_arena_string(&batch->names.arena, sm_text_of(path))));
	return apply_map(&map, batch);
}
