#include "listing/subjects.h"

#include "listing/format.h"

struct finder {
	struct sm_subjects *subjects;
	struct sm_sums *sums;
	const struct sm_pattern *pattern;
	struct sm_arena *arena;
};

void sm_subjects_free(struct sm_subjects *subjects)
{
	sm_for_each(subject, subjects)
		sm_vec_free(&subject->members);
	sm_table_free(subjects);
}

static struct sm_error *introduce(const struct finder *finder, struct sm_subject *subject)
{
	const struct sm_profile *profile = finder->sums->profile;
	subject->name = sm_string_of(profile, subject->key.name);
	if (!subject->key.name)
		SM_TRY_ALLOC(subject->name = sm_arena_format(
				     finder->arena, "[unnamed code of %s]",
				     sm_base_name(sm_binary_name(profile, subject->key.file))));
	subject->is_wanted = true;
	return finder->pattern->is_set
		       ? sm_pattern_match(finder->pattern, subject->name, &subject->is_wanted)
		       : NULL;
}

static struct sm_error *add_member(const struct finder *finder, struct sm_member member)
{
	const struct sm_profile *profile = finder->sums->profile;
	const struct sm_location *location = sm_location_of(profile, &member);
	const struct sm_function_key *function = sm_function_at(profile, location, member.line);
	struct sm_subject_key key = { function->name, function->system_name, function->start_line,
				      location->key.file };
	if (!function->system_name && sm_is_stand_in(sm_string_of(profile, function->name)))
		key.name = 0;

	struct sm_subject *subject = sm_table_put(finder->subjects, &key);
	SM_TRY_ALLOC(subject);
	if (!subject->name)
		SM_TRY(introduce(finder, subject));
	bool is_inlined_in_itself = subject->members.count &&
				    sm_vec_last(&subject->members)->location == member.location;
	if (!subject->is_wanted || is_inlined_in_itself)
		return NULL;
	SM_TRY_ALLOC(sm_vec_push(&subject->members, member));
	return sm_sums_join(finder->sums, member.location, &subject->group_plus_one);
}

static int hottest_first(const void *left, const void *right)
{
	const struct sm_subject *a = left, *b = right;
	if (a->values.self != b->values.self)
		return SM_COMPARE(b->values.self, a->values.self);
	if (a->values.total != b->values.total)
		return SM_COMPARE(b->values.total, a->values.total);
	int order = strcmp(a->name, b->name);
	return order ? order : SM_COMPARE(a->group_plus_one, b->group_plus_one);
}

static int by_position(const void *left, const void *right, void *profile)
{
	const struct sm_member *a = left, *b = right;
	uint64_t x = sm_location_of(profile, a)->key.position,
		 y = sm_location_of(profile, b)->key.position;
	return x != y ? SM_COMPARE(x, y) : SM_COMPARE(a->location, b->location);
}

struct sm_error *sm_find_subjects(struct sm_subjects *subjects, struct sm_sums *sums,
				  const struct sm_pattern *pattern, bool with_inlined,
				  struct sm_arena *arena, size_t *ret)
{
	const struct sm_profile *profile = sums->profile;
	const struct finder finder = { subjects, sums, pattern, arena };
	for (uint32_t id = 0; id < profile->locations.count; id++) {
		const struct sm_location *location = &profile->locations.items[id];
		uint32_t innermost = with_inlined ? 0 : location->line_count - 1;
		for (uint32_t line = location->line_count;
		     location->key.file && line-- > innermost;)
			SM_TRY(add_member(&finder, (struct sm_member){ id, line }));
	}
	SM_TRY(sm_sums_add_up(sums));
	sm_for_each(subject, subjects) {
		subject->values = sm_sum_of(sums, subject->group_plus_one);
		if (subject->members.count)
			qsort_r(subject->members.items, subject->members.count,
				sizeof(struct sm_member), by_position, (void *)profile);
	}
	sm_vec_sort(subjects, hottest_first);
	*ret = sm_partition_point(subject, subjects, subject->values.total);
	return NULL;
}
