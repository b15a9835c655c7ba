#include "listing/spots.h"

#include "listing/images.h"

/* A caller's position is inside its instruction, so each function is decoded from its start. */
struct walker {
	struct sm_images images;
	struct sm_decoder *decoder;
	struct sm_image *image; /* of the routine */
	struct sm_routine routine;
	size_t at, end; /* of the instruction in hand, within the routine */
	struct sm_decoded decoded;
};

static void free_walker(struct walker *self)
{
	sm_decoder_free(self->decoder);
	sm_images_free(&self->images);
}

static struct sm_error *decode_spot(struct walker *self, struct sm_spot *spot,
				    struct sm_arena *arena)
{
	struct sm_routine *routine = &self->routine;
	uint64_t position = spot->location->key.position;
	struct sm_image *image;
	SM_TRY(sm_images_get(&self->images, spot->location->mapping, &image));
	if (image->obstacle)
		return NULL;
	if (image != self->image || !routine->is_function ||
	    position - routine->position >= routine->size) {
		SM_TRY(image->ops->routine_at(image, position, routine));
		self->image = image;
		self->end = 0;
	}
	uint64_t into = position - routine->position;
	if (!routine->is_function || into >= SM_MIN(routine->size, (size_t)SM_LARGEST_FUNCTION))
		return NULL;
	for (; self->end <= into; self->end += self->decoded.size) {
		self->at = self->end;
		SM_TRY(sm_decode_in(self->decoder, image, routine, self->at, &self->decoded));
	}
	if (into != self->at && !self->decoded.flow.is_call)
		return NULL; /* data misled the steps */
	spot->address = routine->address + self->at;
	SM_TRY_ALLOC(spot->text = sm_arena_string(arena, sm_text_of(self->decoded.text)));
	return NULL;
}

static int by_place(const void *left, const void *right)
{
	const struct sm_location_key *a = &(*(struct sm_spot *const *)left)->location->key,
				     *b = &(*(struct sm_spot *const *)right)->location->key;
	return a->file != b->file ? SM_COMPARE(a->file, b->file)
				  : SM_COMPARE(a->position, b->position);
}

struct sm_error *sm_decode_spots(const struct sm_profile *profile,
				 const struct sm_convert_opts *reading, struct sm_spot *spots,
				 size_t count, struct sm_arena *arena)
{
	SM_GUARD(free_walker) struct walker self = { 0 };
	SM_AUTO_VEC SM_VEC(struct sm_spot *) sorted = { 0 };
	SM_TRY(sm_images_init(profile, reading, &self.images));
	SM_TRY(sm_decoder_new(&self.decoder));
	for (size_t i = 0; self.decoder && i < count; i++)
		SM_TRY_ALLOC(!spots[i].location || sm_vec_push(&sorted, &spots[i]));
	sm_vec_sort(&sorted, by_place);
	sm_for_each(spot, &sorted)
		SM_TRY(decode_spot(&self, *spot, arena));
	return NULL;
}
