#include "pipeline/perfetto/choice.h"

bool sm_chooses_heaps(const struct sm_convert_opts *opts)
{
	return opts->heaps || opts->dump || opts->dump_time.base != SM_TIME_OPEN;
}

bool sm_chooses_threads(const struct sm_convert_opts *opts)
{
	return opts->tids.count || opts->cpus.count;
}

bool sm_wants_kind(const struct sm_convert_opts *opts, enum sm_profile_kind kind)
{
	return !opts->kinds || opts->kinds & kind;
}

struct sm_error *sm_refuse_trace_options(const struct sm_convert_opts *opts, const char *file)
{
	if (opts->like_traceconv)
		return sm_error_mismatch(
			file, "it is not a Perfetto trace; `stackmill convert` reads it");
	if (sm_chooses_heaps(opts) || !sm_wants_kind(opts, SM_PROFILE_CPU))
		return sm_error_mismatch(
			file, "it has no heap dumps to choose from: it is not a Perfetto trace");
	return NULL;
}

bool sm_import_wants_counter(const struct sm_trace_import *import, uint32_t counter)
{
	const struct sm_trace_counter_key *key = &import->trace.counters.items[counter].key;
	if (import->opts->like_traceconv && (key->sampler != SM_SAMPLER_PERF || key->is_follower))
		return false;
	return sm_wants_kind(import->opts, SM_PROFILE_CPU) && !sm_chooses_heaps(import->opts);
}

bool sm_import_wants_heap(const struct sm_trace_import *import, const struct sm_heap_dump *dump)
{
	const struct sm_convert_opts *opts = import->opts;
	bool named = !opts->heaps;
	for (const char *const *heap = opts->heaps; heap && *heap; heap++)
		named |= strcmp(*heap, sm_trace_string(&import->trace, dump->heap)) == 0;
	return named && !sm_chooses_threads(opts) &&
	       sm_wants_kind(opts, dump->is_graph ? SM_PROFILE_JAVA_HEAP : SM_PROFILE_NATIVE_HEAP);
}

bool sm_import_passes(const struct sm_trace_import *import, const struct sm_owner *owner)
{
	const struct sm_filter *filter = &import->builder->filter;
	if (!filter->needs || sm_filter_passes_thread(filter, owner))
		return true;
	/* A name that is a program's path also goes by its last part, as in the kernel. */
	const char *name = sm_string_of(import->profile, owner->thread_name);
	struct sm_owner short_named = *owner;
	short_named.thread_name = *name == '/' ? sm_strings_find(&import->profile->strings,
								 sm_text_of(sm_base_name(name)))
					       : 0;
	return short_named.thread_name && sm_filter_passes_thread(filter, &short_named);
}
