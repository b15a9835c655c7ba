#include "profile/finished.h"

enum sm_marker sm_marker_named(const struct sm_profile *profile, sm_string name)
{
	enum sm_marker marker = 0;
	while (marker < SM_MARKER_COUNT &&
	       sm_function_at(profile, &profile->locations.items[marker], 0)->name != name)
		marker++;
	return marker;
}

struct sm_error *sm_add_nameless_mapping(struct sm_profile *profile, uint32_t *ret)
{
	struct sm_file *file =
		sm_table_put(&profile->files, &(struct sm_file_key){ .kind = SM_FILE_PRENAMED });
	SM_TRY_ALLOC(file);
	return sm_profile_add_mapping(profile, sm_table_id(&profile->files, file), 0, UINT64_MAX, 0,
				      ret);
}
