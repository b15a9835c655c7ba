#include "pipeline/report_sample/filter.h"

#include "profile/filter.h"

/* The original's patterns are ECMAScript's, which POSIX's regcomp() would misread. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static struct sm_error *compile(const char *const *texts, struct sm_patterns *ret)
{
	for (; texts && *texts; texts++) {
		int code;
		PCRE2_SIZE offset;
		SM_TRY_ALLOC(sm_vec_push(ret, NULL));
		*sm_vec_last(ret) = pcre2_compile((PCRE2_SPTR)*texts, PCRE2_ZERO_TERMINATED, 0,
						  &code, &offset, NULL);
		if (*sm_vec_last(ret))
			continue;
		SM_TRY_ALLOC(code != PCRE2_ERROR_HEAP_FAILED);
		PCRE2_UCHAR reason[128];
		pcre2_get_error_message(code, reason, sizeof(reason));
		return sm_error_usage("'%s' is not a regular expression: %s", *texts, reason);
	}
	return NULL;
}

struct sm_error *sm_report_filter_init(const struct sm_report_opts *opts,
				       const struct sm_recording *recording,
				       struct sm_report_filter *ret)
{
	*ret = (struct sm_report_filter){ .opts = opts };
	SM_TRY(compile(opts->include_process_names, &ret->processes.include));
	SM_TRY(compile(opts->exclude_process_names, &ret->processes.exclude));
	SM_TRY(compile(opts->include_thread_names, &ret->threads.include));
	SM_TRY(compile(opts->exclude_thread_names, &ret->threads.exclude));
	const char *clock = sm_simpleperf_meta(recording->simpleperf, "clockid");
	return opts->filter_file
		       ? sm_time_ranges_load(&ret->times, opts->filter_file, clock ? clock : "perf")
		       : NULL;
}

static void free_patterns(struct sm_patterns *patterns)
{
	sm_for_each(pattern, patterns)
		pcre2_code_free(*pattern);
	sm_vec_free(patterns);
}

static void free_name_filter(struct sm_name_filter *filter)
{
	free_patterns(&filter->include);
	free_patterns(&filter->exclude);
	sm_table_free(&filter->verdicts);
}

void sm_report_filter_free(struct sm_report_filter *filter)
{
	free_name_filter(&filter->processes);
	free_name_filter(&filter->threads);
	sm_time_ranges_free(&filter->times);
}

static struct sm_error *any_matches(const struct sm_patterns *patterns, const char *name, bool *ret)
{
	pcre2_match_data *scratch = pcre2_match_data_create(1, NULL);
	SM_TRY_ALLOC(scratch);
	int status = PCRE2_ERROR_NOMATCH;
	for (size_t i = 0; i < patterns->count && status == PCRE2_ERROR_NOMATCH; i++)
		status = pcre2_match(patterns->items[i], (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0,
				     0, scratch, NULL);
	pcre2_match_data_free(scratch);
	SM_TRY_ALLOC(status != PCRE2_ERROR_NOMEMORY);
	*ret = status >= 0;
	return NULL;
}

/* Clears `passes` if the thread fails, as one that is not known yet does. */
static struct sm_error *check_name(struct sm_name_filter *filter, const struct sm_machine *machine,
				   uint32_t tid, bool *passes)
{
	if (!filter->include.count && !filter->exclude.count)
		return NULL;
	const struct sm_task_state *thread = sm_history_at(&machine->history, tid, machine->now);
	if (!thread || thread->exited) {
		*passes = false;
		return NULL;
	}
	struct sm_name_verdict *known = sm_table_put(&filter->verdicts, &thread->name);
	SM_TRY_ALLOC(known);
	if (known->verdict == SM_UNDECIDED) {
		const char *name = sm_string_of(machine->profile, thread->name);
		bool included, excluded;
		SM_TRY(any_matches(&filter->include, name, &included));
		SM_TRY(any_matches(&filter->exclude, name, &excluded));
		known->verdict =
			(included || !filter->include.count) && !excluded ? SM_PASSES : SM_FAILS;
	}
	*passes &= known->verdict == SM_PASSES;
	return NULL;
}

static bool is_excluded(struct sm_id_set set, uint32_t id)
{
	return set.count && sm_id_set_selects(set, id);
}

struct sm_error *sm_report_filter_check(struct sm_report_filter *filter,
					const struct sm_machine *machine,
					const struct sm_sample_id *id, bool *ret)
{
	const struct sm_report_opts *opts = filter->opts;
	*ret = sm_id_set_selects(opts->cpus, id->cpu) &&
	       sm_id_set_selects(opts->include_pids, id->pid) &&
	       sm_id_set_selects(opts->include_tids, id->tid) &&
	       !is_excluded(opts->exclude_pids, id->pid) &&
	       !is_excluded(opts->exclude_tids, id->tid) &&
	       sm_time_ranges_contain(&filter->times, id);
	SM_TRY(check_name(&filter->processes, machine, id->pid, ret));
	return check_name(&filter->threads, machine, id->tid, ret);
}
