#include "profile/part.h"

#include "base/options.h"

struct sm_error *sm_part_narrow(const struct sm_part *part, struct sm_profile *copy)
{
	if (part->has_span) {
		copy->time = part->time;
		copy->duration = (uint64_t)part->end - (uint64_t)part->start;
	}
	SM_AUTO_FREE bool *is_kept = sm_new_array(copy->columns.count, sizeof(*is_kept));
	SM_AUTO_VEC struct sm_ids kept = { 0 };
	SM_TRY_ALLOC(is_kept);
	sm_for_each(measure, &copy->measures)
		if (measure->group == part->group)
			is_kept[measure->count_column] = is_kept[measure->weight_column] = true;
	for (uint32_t id = 0; id < copy->columns.count; id++)
		SM_TRY_ALLOC(!is_kept[id] || sm_vec_push(&kept, id));
	return sm_profile_arrange_columns(copy, &kept);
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
