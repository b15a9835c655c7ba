#include "listing/image.h"

#include "record/jitdump.h"

enum { MACHINE_AT = 12 };

struct piece {
	uint64_t position, address, size;
};

/* An address at which code was put. */
struct entrance {
	uint64_t key;
	uint64_t position;
	uint32_t uses;
};

struct jit_image {
	struct sm_image image;
	struct sm_jitdump dump;
	enum sm_isa isa;

	bool is_loaded;
	SM_VEC(struct piece) pieces; /* in the order of the file */
	SM_TABLE(struct entrance) entrances;
	struct sm_bytes bytes;
};

static struct sm_error *load(struct jit_image *self)
{
	self->is_loaded = true;
	for (;;) {
		struct sm_jit_code code;
		SM_TRY(sm_jitdump_next(&self->dump, &code));
		if (!code.size)
			return NULL;
		struct entrance *entrance = sm_table_put(&self->entrances, &code.address);
		SM_TRY_ALLOC(entrance);
		entrance->position = code.moved ? 0 : code.position;
		entrance->uses++;
		SM_TRY_ALLOC(code.moved ||
			     sm_vec_push(&self->pieces,
					 (struct piece){ code.position, code.address, code.size }));
	}
}

static struct sm_error *routine_at(struct sm_image *image, uint64_t position,
				   struct sm_routine *ret)
{
	struct jit_image *self = (struct jit_image *)image;
	if (!self->is_loaded)
		SM_TRY(load(self));
	*ret = (struct sm_routine){ position, position };
	size_t before = sm_partition_point(piece, &self->pieces, piece->position <= position);
	const struct piece *piece = before ? &self->pieces.items[before - 1] : NULL;
	if (!piece || position - piece->position >= piece->size ||
	    piece->size > SM_LARGEST_FUNCTION)
		return NULL;
	SM_TRY_ALLOC(sm_vec_reserve(&self->bytes, piece->size));
	*ret = (struct sm_routine){ piece->position, piece->address, self->bytes.items,
				    .is_function = true };
	return sm_source_read(self->dump.source, piece->position, self->bytes.items, piece->size,
			      &ret->size);
}

static struct sm_stretch stretch_at(const struct sm_image *image, uint64_t address)
{
	(void)address;
	return (struct sm_stretch){ ((const struct jit_image *)image)->isa, .end = UINT64_MAX };
}

/* Of an address that was used twice, nothing tells which code was meant. */
static struct sm_error *follow(struct sm_image *image, const struct sm_routine *from,
			       struct sm_flow flow, struct sm_destination *ret)
{
	(void)from;
	const struct entrance *entrance =
		sm_table_find(&((struct jit_image *)image)->entrances, &flow.target);
	if (entrance && entrance->uses == 1 && entrance->position && !flow.is_through_slot)
		*ret = (struct sm_destination){ .position = entrance->position,
						.has_position = true };
	return NULL;
}

static void free_image(struct sm_image *image)
{
	struct jit_image *self = (struct jit_image *)image;
	sm_jitdump_close(&self->dump);
	sm_vec_free(&self->pieces);
	sm_table_free(&self->entrances);
	sm_vec_free(&self->bytes);
	free(self);
}

struct sm_error *sm_jit_image_open(struct sm_bundle *bundle, const char *path,
				   struct sm_image **ret)
{
	static const struct sm_image_ops ops = { routine_at, stretch_at, follow, free_image };

	struct jit_image *self = calloc(1, sizeof(*self));
	SM_TRY_ALLOC(self);
	*ret = &self->image;
	self->image = (struct sm_image){
		&ops,
		"its jitdump was not found; annotate the recording, with the dump in its place",
		.build_id = ""
	};
	SM_TRY(sm_jitdump_open_path(bundle, path, &self->dump));
	if (!self->dump.source)
		return NULL;
	self->isa = sm_isa_of_machine(
		sm_load_u32(self->dump.source->head + MACHINE_AT, self->dump.swap));
	self->image.obstacle = self->isa ? NULL : SM_UNKNOWN_ISA;
	self->image.modified = self->dump.source->modified;
	return NULL;
}
