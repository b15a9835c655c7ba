#include "cli/request.h"

#include "cli/cache_choice.h"
#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <stdlib.h>

static bool set_threads(void *field, char *value)
{
	struct request *request = field;
	bool valid = parse_number(value, &request->convert.threads) && request->convert.threads;
	request->write.threads = request->convert.threads;
	return valid;
}

static bool set_symbols(void *field, char *value)
{
	static const char *const levels[] = {
		[SM_SYMBOLS_LINES] = "lines",
		[SM_SYMBOLS_FUNCTIONS] = "functions",
		[SM_SYMBOLS_NONE] = "none",
		NULL,
	};
	return parse_choice(value, levels, field);
}

static bool set_weight(void *field, char *value)
{
	static const char *const weights[] = {
		[SM_WEIGHT_PERIOD] = "period",
		[SM_WEIGHT_SAMPLES] = "samples",
		NULL,
	};
	return parse_choice(value, weights, field);
}

static bool set_time_range(void *field, char *value)
{
	struct sm_convert_opts *opts = field;
	return parse_time_range(value, &opts->from, &opts->to);
}

static bool set_dump(void *field, char *value)
{
	struct sm_convert_opts *opts = field;
	return parse_dump(value, &opts->dump, &opts->dump_time);
}

const struct flag output_flags[] = {
	{ "output", set_text, REQUEST(output), "a path", 'o' },
	{ "to", set_text, REQUEST(format), "a format" },
	{ 0 },
};

const struct flag value_flags[] = {
	{ "event", set_text, REQUEST(write.event), "an event's name" },
	{ "weight", set_weight, REQUEST(write.weight), "period or samples" },
	{ 0 },
};

const struct flag binary_flags[] = {
	{ "symdir", set_word, REQUEST(convert.symdirs), "a folder" },
	{ "symfs", set_text, REQUEST(convert.symfs), "a folder" },
	{ "build-id", set_word, REQUEST(convert.build_ids), "PATH=HEX" },
	{ 0 },
};

const struct flag name_flags[] = {
	{ "symbols", set_symbols, REQUEST(convert.symbols), "none, functions or lines" },
	{ "no-cache", set_no_cache, REQUEST(convert.cache_dir) },
	{ "kallsyms", set_text, REQUEST(convert.kallsyms), "a file" },
	{ "vmlinux", set_text, REQUEST(convert.vmlinux), "a file" },
	{ "proguard-mapping-file", set_word, REQUEST(convert.proguard_mappings), "a file" },
	{ "show-art-frames", set_switch, REQUEST(convert.show_art_frames) },
	{ "no-annotations", set_switch, REQUEST(convert.no_annotations) },
	{ 0 },
};

const struct flag sample_flags[] = {
	{ "pid", set_ids, REQUEST(convert.pids), "ids, such as 12,40-45" },
	{ "tid", set_ids, REQUEST(convert.tids), "ids, such as 12,40-45" },
	{ "cpu", set_ids, REQUEST(convert.cpus), "CPU numbers, such as 0,2-3" },
	{ "comm", set_words, REQUEST(convert.comms), "thread names, separated by commas" },
	{ "drop-lost", set_switch, REQUEST(convert.drop_lost) },
	{ "time", set_time_range, REQUEST(convert),
	  "FROM,TO in seconds, such as 120.5,122 or +1,+2.5" },
	{ 0 },
};

const struct flag stack_flags[] = {
	{ "focus", set_text, REQUEST(convert.focus), "a regular expression" },
	{ "ignore", set_text, REQUEST(convert.ignore), "a regular expression" },
	{ "heap", set_words, REQUEST(convert.heaps), "names of heaps, separated by commas" },
	{ "dump", set_dump, REQUEST(convert),
	  "a number from 1, or a time in seconds such as 120.5 or +10" },
	{ 0 },
};

const struct flag shape_flags[] = {
	{ "no-inline", set_switch, REQUEST(convert.no_inline) },
	{ "hide", set_text, REQUEST(convert.hide), "a regular expression" },
	{ "root-at", set_text, REQUEST(convert.root_at), "a regular expression" },
	{ "fold-recursion", set_switch, REQUEST(convert.fold_recursion) },
	{ 0 },
};

const struct flag general_flags[] = {
	{ "keep-going", set_switch, REQUEST(convert.keep_going), NULL, 'k' },
	{ "strict", set_switch, REQUEST(convert.strict) },
	{ "jobs", set_threads, 0, "a number of threads, from 1", 'j' },
	{ "quiet", set_switch, REQUEST(quiet), NULL, 'q' },
	{ "help", set_switch, REQUEST(wants_help), NULL, 'h' },
	{ 0 },
};

struct request new_request(const char *command)
{
	struct request request = { .command = command,
				   .convert.size = sizeof(struct sm_convert_opts),
				   .write.size = sizeof(struct sm_write_opts) };
	choose_cache(&request.convert);
	return request;
}

void free_request(struct request *request)
{
	free_inputs(request);
	free((void *)request->lists);
	free((void *)request->convert.pids.ranges);
	free((void *)request->convert.tids.ranges);
	free((void *)request->convert.cpus.ranges);
	free((void *)request->convert.symdirs);
	free((void *)request->convert.build_ids);
	free((void *)request->convert.proguard_mappings);
	free((void *)request->convert.comms);
	free((void *)request->convert.labels);
	free((void *)request->convert.heaps);
	free((void *)request->convert.thread_types);
}

int convert_request(const struct request *request, struct sm_profile **ret)
{
	struct sm_callbacks callbacks = console_callbacks(request->quiet);
	struct sm_convert_opts opts = request->convert;
	opts.callbacks = &callbacks;
	return library_error(sm_convert(request->inputs, request->input_count, &opts, ret));
}

int status_after(const struct sm_profile *profile)
{
	return status_after_skipping(sm_profile_stat(profile, SM_STAT_SKIPPED_INPUTS));
}

int status_after_skipping(unsigned long long skipped)
{
	return skipped ? failure("%llu of the inputs %s skipped; the result has the rest", skipped,
				 skipped == 1 ? "was" : "were")
		       : EXIT_DONE;
}
