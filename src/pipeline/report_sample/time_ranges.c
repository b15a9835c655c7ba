#include "pipeline/report_sample/time_ranges.h"

#include "base/file.h"
#include <errno.h>

static const char *const scope_names[SM_RANGE_SCOPES] = { "GLOBAL_", "PROCESS_", "THREAD_" };

void sm_time_ranges_free(struct sm_time_ranges *ranges)
{
	for (size_t scope = 0; scope < SM_RANGE_SCOPES; scope++) {
		sm_for_each(owner, &ranges->scopes[scope])
			sm_vec_free(&owner->ranges);
		sm_table_free(&ranges->scopes[scope]);
	}
}

static const char *next_word(char **line)
{
	const char *word = strtok_r(NULL, " \t", line);
	return word ? word : "";
}

static bool next_number(char **line, uint64_t *ret)
{
	const char *word = next_word(line);
	errno = 0;
	*ret = strtoull(word, NULL, 10);
	return *word && !word[strspn(word, "0123456789")] && !errno;
}

/* Sets `fault` if the line makes no sense. */
static struct sm_error *add_bound(struct sm_time_ranges *ranges, const char *command, char *rest,
				  const char **fault)
{
	size_t scope = 0;
	while (scope < SM_RANGE_SCOPES && !sm_starts_with(command, scope_names[scope]))
		scope++;
	const char *bound = scope < SM_RANGE_SCOPES ? command + strlen(scope_names[scope]) : "";
	bool begins = strcmp(bound, "BEGIN") == 0;
	uint64_t id = 0, time;
	if ((!begins && strcmp(bound, "END") != 0) ||
	    (scope != SM_RANGE_GLOBAL && !next_number(&rest, &id)) || !next_number(&rest, &time) ||
	    *next_word(&rest)) {
		*fault =
			"is not like `GLOBAL_BEGIN TIME`, `PROCESS_END PID TIME` or `THREAD_BEGIN TID TIME`";
		return NULL;
	}

	struct sm_ranges_of_id *owner = sm_table_put(&ranges->scopes[scope], &id);
	SM_TRY_ALLOC(owner);
	if (begins) {
		owner->begin = owner->is_open ? owner->begin : time;
		owner->is_open = true;
		return NULL;
	}
	struct sm_time_range range = { owner->is_open ? owner->begin : 0, time };
	owner->is_open = false;
	if (range.begin >= range.end ||
	    (owner->ranges.count && range.begin < sm_vec_last(&owner->ranges)->end))
		*fault = "ends a range that is empty or not after the one before";
	SM_TRY_ALLOC(sm_vec_push(&owner->ranges, range));
	return NULL;
}

struct sm_error *sm_time_ranges_load(struct sm_time_ranges *ranges, const char *path,
				     const char *clock)
{
	SM_AUTO_VEC struct sm_bytes text = { 0 };
	SM_TRY(sm_read_file(path, &text));
	const char *own_clock = "monotonic", *fault = NULL;
	char *line;
	for (size_t position = 0, number = 1; (line = sm_next_line(&text, &position)); number++) {
		const char *command = next_word(&line);
		if (strcmp(command, "CLOCK") == 0)
			own_clock = next_word(&line);
		else if (*command && *command != '#')
			SM_TRY(add_bound(ranges, command, line, &fault));
		if (fault)
			return sm_error_bad_data(path, SM_NO_OFFSET, "line %zu %s", number, fault);
	}
	if (strcmp(own_clock, clock) != 0)
		return sm_error_mismatch(path, "its clock is '%s', but the recording's is '%s'",
					 own_clock, clock);
	return NULL;
}

bool sm_time_ranges_contain(const struct sm_time_ranges *ranges, const struct sm_sample_id *id)
{
	const uint64_t ids[SM_RANGE_SCOPES] = { 0, id->pid, id->tid };
	for (size_t scope = 0; scope < SM_RANGE_SCOPES; scope++) {
		const struct sm_ranges_of_id *owner =
			sm_table_find(&ranges->scopes[scope], &ids[scope]);
		if (!ranges->scopes[scope].count ||
		    (scope == SM_RANGE_GLOBAL && owner && !owner->ranges.count))
			continue;
		size_t begun =
			owner ? sm_partition_point(range, &owner->ranges, range->begin <= id->time)
			      : 0;
		if (!begun || id->time >= owner->ranges.items[begun - 1].end)
			return false;
	}
	return true;
}
