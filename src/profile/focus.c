#include "profile/focus.h"

#include "profile/extract.h"

enum { WANTED = 1, UNWANTED = 2 };

struct sm_error *sm_focus_init(const char *wanted, const char *unwanted, struct sm_focus *ret)
{
	*ret = (struct sm_focus){ 0 };
	SM_TRY(sm_pattern_init(wanted, &ret->wanted));
	return sm_pattern_init(unwanted, &ret->unwanted);
}

void sm_focus_free(struct sm_focus *focus)
{
	sm_pattern_free(&focus->wanted);
	sm_pattern_free(&focus->unwanted);
}

static struct sm_error *match(const struct sm_focus *focus, const char *name, uint8_t *ret)
{
	bool wanted, unwanted;
	SM_TRY(sm_pattern_match(&focus->wanted, name, &wanted));
	SM_TRY(sm_pattern_match(&focus->unwanted, name, &unwanted));
	*ret = (wanted || !focus->wanted.is_set ? WANTED : 0) | (unwanted ? UNWANTED : 0);
	return NULL;
}

static struct sm_error *choose_samples(const struct sm_focus *focus,
				       const struct sm_profile *profile, struct sm_ids *ret)
{
	const struct sm_stacks *stacks = &profile->stacks;
	SM_AUTO_FREE uint8_t *by_function = sm_new_array(profile->functions.count, 1);
	SM_AUTO_FREE uint8_t *by_location = sm_new_array(profile->locations.count, 1);
	SM_AUTO_FREE uint8_t *by_stack = sm_new_array(stacks->segments.count, 1);
	SM_TRY_ALLOC(by_function && by_location && by_stack);

	for (size_t id = 0; id < profile->functions.count; id++)
		SM_TRY(match(focus, sm_string_of(profile, profile->functions.items[id].key.name),
			     &by_function[id]));
	for (size_t id = 0; id < profile->locations.count; id++) {
		const struct sm_location *location = &profile->locations.items[id];
		for (uint32_t i = 0; i < location->line_count; i++)
			by_location[id] |=
				by_function[profile->lines.items[location->first_line + i]
						    .function];
	}
	for (size_t id = 1; id < stacks->segments.count; id++) {
		const struct sm_segment *segment = &stacks->segments.items[id];
		by_stack[id] = by_stack[segment->parent];
		for (uint32_t i = 0; i < segment->length; i++)
			by_stack[id] |= by_location[stacks->frames.items[segment->start + i]];
	}
	for (uint32_t id = 0; id < profile->samples.count; id++)
		if (by_stack[profile->samples.items[id].stack] == WANTED)
			SM_TRY_ALLOC(sm_vec_push(ret, id));
	return NULL;
}

struct sm_error *sm_focus_apply(const struct sm_focus *focus, struct sm_profile **profile)
{
	if (!focus->wanted.is_set && !focus->unwanted.is_set)
		return NULL;
	SM_AUTO_VEC struct sm_ids samples = { 0 };

	SM_TRY(choose_samples(focus, *profile, &samples));
	return sm_profile_keep(profile, &samples);
}
