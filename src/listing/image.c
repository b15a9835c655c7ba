#include "listing/image.h"

enum { DATA_PER_ROW = 4 };

struct sm_error *sm_decode_in(struct sm_decoder *decoder, const struct sm_image *image,
			      const struct sm_routine *routine, size_t at, struct sm_decoded *ret)
{
	uint64_t address = routine->address + at;
	struct sm_stretch stretch = image->ops->stretch_at(image, address);
	size_t size = SM_MIN(routine->size - at, (size_t)SM_LONGEST_INSTRUCTION);
	if (stretch.end > address)
		size = SM_MIN(size, stretch.end - address);
	if (!stretch.is_data)
		return sm_decode(decoder, stretch.isa, routine->bytes + at, size, address, ret);
	sm_decode_as_data(routine->bytes + at, SM_MIN(size, (size_t)DATA_PER_ROW), ret);
	return NULL;
}
