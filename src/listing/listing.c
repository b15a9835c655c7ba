#include "listing/listing.h"

#include "base/options.h"
#include "listing/attribution.h"
#include "listing/format.h"
#include "listing/images.h"
#include "listing/lines.h"
#include "listing/notes.h"
#include "listing/source_search.h"
#include "profile/copy.h"
#include "symbols/locations.h"

/* One listing in the making. */
struct work {
	const struct sm_subject *subject;
	struct sm_listing *listing;
	uint32_t mapping;
	struct sm_line_tree lines;
	struct sm_disassembly disassembly;
	bool wants_instructions;
	const char *obstacle;
};

struct lister {
	const struct sm_profile *profile;
	const struct sm_listing_request *request;
	struct sm_listings *listings;
	struct sm_source_search where;

	struct sm_pattern pattern;
	struct sm_sums sums;
	struct sm_subjects subjects;
	SM_VEC(struct work) works;
	bool wants_instructions; /* for any of them */
	struct sm_images images;
	struct sm_disassembler disassembler;
};

static void free_lister(struct lister *self)
{
	sm_for_each(work, &self->works) {
		sm_line_tree_free(&work->lines);
		sm_vec_free(&work->disassembly);
	}
	sm_vec_free(&self->works);
	sm_decoder_free(self->disassembler.decoder);
	sm_source_downloader_free(&self->where.downloader);
	sm_images_free(&self->images);
	sm_subjects_free(&self->subjects);
	sm_sums_free(&self->sums);
	sm_pattern_free(&self->pattern);
}

void sm_listings_free(struct sm_listings *listings)
{
	sm_for_each(listing, listings) {
		sm_vec_free(&listing->lines);
		sm_vec_free(&listing->instructions);
		sm_vec_free(&listing->loops);
		sm_vec_free(&listing->notes);
	}
	sm_vec_free(listings);
	sm_sources_free(&listings->sources);
	sm_profile_free(listings->code);
	sm_arena_free(&listings->arena);
}

static struct sm_error *take_options(struct lister *self)
{
	SM_TRY(sm_copy_options("sm_source_opts", self->request->sources, sizeof(self->where.opts),
			       &self->where.opts));
	self->where.binaries = &self->images.search;
	SM_TRY(sm_source_opts_check(&self->where.opts));
	return sm_pattern_init(self->request->pattern, &self->pattern);
}

static struct sm_error *start_listing(struct lister *self, const struct sm_subject *subject,
				      struct sm_listing *listing, struct work *ret)
{
	const struct sm_profile *profile = self->profile;
	*ret = (struct work){ subject, listing,
			      sm_location_of(profile, subject->members.items)->mapping };
	*listing = (struct sm_listing){ subject->name,
					sm_string_of(profile, subject->key.system_name),
					sm_binary_name(profile, subject->key.file),
					subject->key.file,
					.is_inlined = true,
					.values = subject->values };
	bool has_lines = false;
	sm_for_each(member, &subject->members) {
		const struct sm_location *location = sm_location_of(profile, member);
		has_lines |= profile->lines.items[location->first_line + member->line].number != 0;
		listing->is_inlined &= member->line + 1 < location->line_count;
	}
	ret->wants_instructions =
		self->request->with_instructions || (self->request->falls_back && !has_lines);
	self->wants_instructions |= ret->wants_instructions;
	return sm_line_tree_build(&ret->lines, subject, &self->sums, &self->listings->sources);
}

static struct sm_error *start_listings(struct lister *self)
{
	const struct sm_listing_request *request = self->request;
	size_t found;
	SM_TRY(sm_find_subjects(&self->subjects, &self->sums, &self->pattern, request->with_inlined,
				&self->listings->arena, &found));
	size_t count = request->limit ? SM_MIN(found, request->limit) : found;
	self->listings->left_out = found - count;
	SM_TRY_ALLOC(sm_vec_fill_to(self->listings, count) && sm_vec_fill_to(&self->works, count));
	for (size_t i = 0; i < count; i++)
		SM_TRY(start_listing(self, &self->subjects.items[i], &self->listings->items[i],
				     &self->works.items[i]));
	return NULL;
}

static struct sm_error *disassemble(struct lister *self, struct sm_copier *copier,
				    struct work *work)
{
	struct sm_image *image;
	uint32_t mapping = work->mapping;
	SM_TRY(sm_images_get(&self->images, mapping, &image));
	SM_TRY(sm_copy_mapping(copier, &mapping));
	work->obstacle = image->obstacle;
	if (!image->obstacle && !self->disassembler.decoder)
		SM_TRY_ALLOC(work->obstacle = sm_arena_format(
				     &self->listings->arena,
				     "%s cannot be loaded; install Capstone", sm_capstone_name));
	return sm_disassemble(&self->disassembler, work->subject, work->obstacle ? NULL : image,
			      mapping, work->listing, &work->disassembly);
}

static struct sm_error *disassemble_all(struct lister *self)
{
	struct sm_listings *listings = self->listings;
	SM_TRY(sm_profile_new(&listings->code));
	self->disassembler =
		(struct sm_disassembler){ &self->sums, .code = listings->code,
					  .arena = &listings->arena, .opts = &self->images.opts };
	SM_TRY(sm_decoder_new(&self->disassembler.decoder));
	SM_GUARD(sm_copier_free) struct sm_copier copier = { self->profile, listings->code };
	SM_TRY(sm_copy_description(&copier, false));
	sm_for_each(work, &self->works)
		if (work->wants_instructions)
			SM_TRY(disassemble(self, &copier, work));

	SM_GUARD(sm_binaries_free) struct sm_binaries binaries = { &self->images.search };
	return sm_name_locations(listings->code, &binaries, &(struct sm_recorded_names){ 0 },
				 &self->images.opts);
}

static void free_provenance(struct sm_provenance *provenance)
{
	sm_checksums_free(&provenance->checksums);
}

/* All those of the work's binary, so that its checksums are read once. */
static struct sm_error *read_sources(struct lister *self, const struct work *work)
{
	const struct sm_profile *profile = self->profile;
	const struct sm_file *binary = sm_file_of(profile, work->mapping);
	SM_GUARD(free_provenance) struct sm_provenance provenance = { 0 };
	struct sm_image *image = NULL;

	sm_for_each(source, &self->listings->sources) {
		if (source->key.binary != work->subject->key.file || source->file->state)
			continue;
		if (!image) {
			SM_TRY(sm_images_get(&self->images, work->mapping, &image));
			provenance = (struct sm_provenance){ image->build_id, image->modified,
							     sm_bundle_of(profile, binary) };
			if (!image->modified && binary->origin < profile->origins.count)
				provenance.built_by =
					profile->origins.items[binary->origin].modified;
			if (image->dwarf)
				SM_TRY(sm_checksums_read(&provenance.checksums, image->dwarf));
		}
		SM_TRY(sm_source_find(source->file, &provenance, &self->where));
	}
	return NULL;
}

static struct sm_error *finish_listing(struct lister *self, const struct work *work)
{
	if (self->request->with_source)
		SM_TRY(read_sources(self, work));
	SM_TRY(sm_line_tree_list(&work->lines, work->subject, &self->sums, self->request->context,
				 self->request->fills_gaps, work->listing));
	return sm_add_notes(work->listing, sm_file_of(self->profile, work->mapping)->key.kind,
			    work->obstacle, &self->listings->arena);
}

struct sm_error *sm_list_functions(const struct sm_profile *profile,
				   const struct sm_value_view *view,
				   const struct sm_listing_request *request,
				   struct sm_listings *ret)
{
	SM_GUARD(free_lister) struct lister self = { profile, request, ret };
	SM_TRY(take_options(&self));
	SM_TRY(sm_sums_init(profile, view, &self.sums));
	SM_TRY(start_listings(&self));
	if (request->with_source || self.wants_instructions)
		SM_TRY(sm_images_init(profile, self.where.opts.reading, &self.images));
	if (self.wants_instructions)
		SM_TRY(disassemble_all(&self));
	SM_TRY(sm_sums_add_up(&self.sums));
	sm_for_each(work, &self.works)
		if (work->wants_instructions)
			SM_TRY(sm_attribute(&self.disassembler, work->subject, &work->disassembly,
					    &ret->sources, work->listing));
	sm_for_each(work, &self.works)
		SM_TRY(finish_listing(&self, work));
	return NULL;
}
