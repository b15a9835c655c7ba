#include "profile/part.h"

#include "base/options.h"

struct sm_error *sm_part_narrow(const struct sm_part *part, struct sm_profile *copy)
{
	if (part->has_span) {
		copy->time = part->time;
		copy->duration = (uint64_t)part->end - (uint64_t)part->start;
	}
	SM_AUTO_FREE uint32_t *new_ids = sm_new_array(copy->columns.count, sizeof(*new_ids));
	SM_TRY_ALLOC(new_ids);
	size_t measures = 0, columns = 0;
	sm_for_each(measure, &copy->measures) {
		if (measure->group != part->group)
			continue;
		new_ids[measure->count_column] = new_ids[measure->weight_column] = 1;
		copy->measures.items[measures++] = *measure;
	}
	for (size_t id = 0; id < copy->columns.count; id++) {
		if (!new_ids[id]) {
			sm_vec_free(&copy->columns.items[id].values);
			continue;
		}
		new_ids[id] = (uint32_t)columns;
		copy->columns.items[columns++] = copy->columns.items[id];
	}
	copy->measures.count = measures;
	copy->columns.count = columns;
	sm_for_each(measure, &copy->measures) {
		measure->count_column = new_ids[measure->count_column];
		measure->weight_column = new_ids[measure->weight_column];
	}
	return NULL;
}

struct sm_error *sm_profile_part_info(const struct sm_profile *profile, size_t index,
				      struct sm_part_info *ret)
{
	if (index >= profile->parts.count)
		return sm_error_usage("there is no part %zu: the profile has %zu", index,
				      profile->parts.count);
	SM_TRY(sm_check_result("sm_part_info", ret));
	const struct sm_part *part = &profile->parts.items[index];
	struct sm_part_info info = {
		.kind = part->is_java ? SM_PROFILE_JAVA_HEAP
			: part->heap  ? SM_PROFILE_NATIVE_HEAP
				      : SM_PROFILE_CPU,
		.pid = part->pid,
		.process_name = sm_string_of(profile, part->name),
		.heap = sm_string_of(profile, part->heap),
		.dump = part->dump,
		.start = part->start,
		.end = part->end,
	};
	sm_give_result(&info, sizeof(info), ret);
	return NULL;
}
