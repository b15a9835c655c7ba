#include "symbols/native/locations.h"

#include "symbols/native/namer.h"

struct sm_error *sm_name_from_binary(const struct sm_binaries *binaries,
				     struct sm_location_batch *batch)
{
	const struct sm_profile *profile = batch->profile;
	uint32_t file = sm_table_id(&profile->files, sm_file_of_batch(batch));
	SM_GUARD(sm_binary_namer_free)
	struct sm_binary_namer namer = { sm_binary_of(binaries, file) };
	SM_AUTO_VEC struct sm_code_offsets offsets = { 0 };

	for (size_t i = 0; i < batch->count; i++) {
		const struct sm_location *location = &profile->locations.items[batch->locations[i]];
		const struct sm_mapping_key *mapping =
			&profile->mappings.items[location->mapping].key;
		struct sm_code_offset offset = { location->key.position, mapping->position,
						 mapping->length, batch->locations[i] };
		SM_TRY_ALLOC(sm_vec_push(&offsets, offset));
	}
	return sm_name_offsets(&namer, binaries->search, &offsets, &batch->names);
}
