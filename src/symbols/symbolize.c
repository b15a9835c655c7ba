#include "symbols/symbolize.h"

#include "base/callbacks.h"
#include "base/parallel.h"
#include "process/path.h"
#include "symbols/android/art.h"
#include "symbols/jit/jitdump_names.h"
#include "symbols/jit/perf_map.h"
#include "symbols/kernel/kernel.h"
#include "symbols/native/binary_names.h"
#include "symbols/unnamed.h"
#include <inttypes.h>

struct sort_key {
	uint64_t source; /* equal for the locations of one batch */
	uint64_t position;
	uint32_t file, location;
};

struct symbolizer {
	struct sm_profile *profile;
	const struct sm_binaries *binaries;
	const struct sm_recorded_names *recorded;
	const struct sm_convert_opts *opts;
	struct sm_ids sorted; /* locations */
	SM_VEC(struct sm_names) batches;
};

static void free_symbolizer(struct symbolizer *self)
{
	sm_for_each(batch, &self->batches)
		sm_names_free(batch);
	sm_vec_free(&self->batches);
	sm_vec_free(&self->sorted);
}

static int compare_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	if (a->source != b->source)
		return SM_COMPARE(a->source, b->source);
	return a->file != b->file ? SM_COMPARE(a->file, b->file)
				  : SM_COMPARE(a->position, b->position);
}

static uint64_t source_of(const struct symbolizer *self, uint32_t file)
{
	if (sm_kind_is_kernel(self->profile->files.items[file].key.kind))
		return 0;
	uint32_t binary = self->binaries->by_file.items[file];
	return binary ? binary : UINT64_C(1) << 32 | file;
}

/* A thread that starts a long batch last leaves the others idle. */
static int longest_first(const void *left, const void *right)
{
	const struct sm_names *a = left, *b = right;
	return a->count != b->count ? SM_COMPARE(b->count, a->count)
				    : SM_COMPARE(a->locations, b->locations);
}

static struct sm_error *make_batches(struct symbolizer *self)
{
	const struct sm_profile *profile = self->profile;
	SM_AUTO_VEC SM_VEC(struct sort_key) keys = { 0 };
	for (uint32_t id = SM_MARKER_COUNT; id < profile->locations.count; id++) {
		struct sm_location_key at = profile->locations.items[id].key;
		if (at.variant)
			continue;
		SM_TRY_ALLOC(sm_vec_push(&keys, (struct sort_key){ source_of(self, at.file),
								   at.position, at.file, id }));
	}
	sm_vec_sort(&keys, compare_keys);

	SM_TRY_ALLOC(sm_vec_extend(&self->sorted, keys.count));
	for (size_t i = 0; i < keys.count; i++) {
		self->sorted.items[i] = keys.items[i].location;
		if (!i || keys.items[i].source != keys.items[i - 1].source)
			SM_TRY_ALLOC(sm_vec_push(
				&self->batches,
				(struct sm_names){ .profile = profile,
						   .locations = &self->sorted.items[i] }));
		sm_vec_last(&self->batches)->count++;
	}
	sm_vec_sort(&self->batches, longest_first);
	return NULL;
}

static struct sm_error *name_from_source(const struct symbolizer *self, struct sm_names *batch)
{
	const struct sm_search *search = self->binaries->search;
	uint32_t file = self->profile->locations.items[batch->locations[0]].key.file;
	switch (self->profile->files.items[file].key.kind) {
	case SM_FILE_REGULAR:
	case SM_FILE_VDSO:
		return sm_name_from_binary(sm_binary_of(self->binaries, file), search, batch);
	case SM_FILE_ANONYMOUS:
		/* A finished profile does not say whose memory it was. */
		return self->profile->files.items[file].pid ? sm_name_from_perf_map(search, batch)
							    : NULL;
	case SM_FILE_JITDUMP:
		SM_TRY(sm_names_credit(
			batch, 0,
			sm_string_of(self->profile, self->profile->files.items[file].found_at)));
		return sm_name_from_jitdump(self->opts->symbols == SM_SYMBOLS_LINES, batch);
	case SM_FILE_KERNEL:
	case SM_FILE_MODULE:
	case SM_FILE_KERNEL_SYMBOL:
		return sm_name_from_kernel(search, batch);
	default:
		return NULL;
	}
}

static struct sm_error *name_batch(void *context, struct sm_work work)
{
	struct symbolizer *self = context;
	struct sm_names *batch = &self->batches.items[work.index];
	if (work.worker == 0)
		SM_TRY(sm_progress(self->opts->callbacks, SM_STAGE_NAMING, work.index,
				   self->batches.count));
	SM_TRY(name_from_source(self, batch));
	return sm_name_from_recording(self->recorded, batch);
}

static struct sm_error *add_placeholder(struct sm_profile *profile, uint32_t id)
{
	const struct sm_location *location = &profile->locations.items[id];
	const struct sm_mapping *mapping = &profile->mappings.items[location->mapping];
	const struct sm_file *file = &profile->files.items[location->key.file];
	const char *path = sm_string_of(profile, file->key.path), *name = sm_base_name(path);
	uint64_t offset = sm_mapping_offset(mapping, location->key.position);

	if (file->key.kind == SM_FILE_KERNEL) {
		name = SM_KERNEL_NAME;
		offset = location->key.position - mapping->start;
	} else if (file->key.kind == SM_FILE_JIT_CACHE) {
		name = sm_base_name(sm_shown_android_path(path));
		offset = location->key.position;
	} else if (file->key.kind == SM_FILE_ANONYMOUS) {
		name = sm_path_is_anonymous(path) ? "[anon]" : name;
		offset = location->key.position;
	}
	struct sm_function_key function = { 0 };
	SM_TRY(sm_intern_format(profile, &function.name, "%s+0x%" PRIx64, name, offset));
	return sm_profile_add_line(profile, id, function, 0);
}

struct sm_error *sm_symbolize(struct sm_profile *profile, struct sm_binaries *binaries,
			      const struct sm_recorded_names *recorded,
			      const struct sm_convert_opts *opts)
{
	SM_GUARD(free_symbolizer)
	struct symbolizer self = {
		.profile = profile, .binaries = binaries, .recorded = recorded, .opts = opts
	};
	SM_TRY(sm_binaries_update(binaries, profile, 0));
	SM_TRY(make_batches(&self));

	profile->addresses_only = opts->symbols == SM_SYMBOLS_NONE;
	if (!profile->addresses_only) {
		SM_TRY(sm_parallel(opts->threads, &(struct sm_job){ self.batches.count, &self,
								    .run = name_batch }));
		sm_for_each(batch, &self.batches)
			SM_TRY(sm_names_commit(batch, profile));
		SM_TRY(sm_debuginfod_warn(binaries->search->debuginfod, opts->callbacks));
		SM_TRY(sm_warn_of_unnamed(self.batches.items, self.batches.count, opts->callbacks));
	}
	sm_for_each(id, &self.sorted)
		if (!profile->locations.items[*id].line_count)
			SM_TRY(add_placeholder(profile, *id));
	return NULL;
}
