#include "pipeline/perfetto/choice.h"

enum {
	LABELS_OF_A_THREAD =
		1 << SM_LABEL_TID | 1 << SM_LABEL_THREAD_COMM | 1 << SM_LABEL_THREAD_TYPE
};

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

int64_t sm_import_bound(const struct sm_trace_import *import, struct sm_time_bound bound,
			int64_t open)
{
	int64_t base = bound.base == SM_TIME_FROM_START ? import->start : 0, time;
	if (bound.base == SM_TIME_OPEN)
		return open;
	return __builtin_add_overflow(base, bound.nanoseconds, &time) ? INT64_MAX : time;
}

bool sm_import_passes(const struct sm_trace_import *import, const struct sm_owner *owner)
{
	if (!import->filter->fields)
		return true;
	struct sm_filter timeless = *import->filter;
	timeless.from = 0;
	timeless.to = UINT64_MAX;
	/* A name that is a program's path also goes by its last part, as in the kernel. */
	const char *name = sm_string_of(import->profile, owner->thread_name);
	sm_string short_name = *name == '/' ? sm_strings_find(&import->profile->strings,
							      sm_text_of(sm_base_name(name)))
					    : 0;
	return sm_filter_passes(&timeless, &owner->sample.id, owner->thread_name) ||
	       (short_name && sm_filter_passes(&timeless, &owner->sample.id, short_name));
}

struct sm_error *sm_import_context(struct sm_trace_import *import, const struct sm_owner *owner,
				   uint32_t *ret)
{
	struct sm_profile *profile = import->profile;
	const struct sm_sample_id *id = &owner->sample.id;
	sm_string thread_name = import->opts->merge_threads ? 0 : owner->thread_name;
	if (!thread_name && !import->opts->merge_threads)
		SM_TRY(id->fields & SM_SAMPLE_TID
			       ? sm_intern_format(profile, &thread_name, ":%d", (int)id->tid)
			       : sm_intern(profile, "[unknown]", &thread_name));

	struct sm_labeller labeller = *import->labeller;
	if (owner->heap)
		labeller.wanted = (labeller.wanted | 1U << SM_LABEL_PID) & ~LABELS_OF_A_THREAD;
	struct sm_label labels[SM_LABEL_COUNT];
	size_t count;
	/* The machine is there for its cgroups, which a trace does not record. */
	SM_TRY(sm_label_sample(&labeller, &(struct sm_machine){ .profile = profile },
			       &owner->sample, owner->process_name, owner->thread_name, &count,
			       labels));
	import->labeller->given = labeller.given;
	if (owner->heap) {
		labels[count] = labeller.blanks[SM_LABEL_HEAP];
		labels[count++].text = owner->heap;
	}
	struct sm_context_key key = { thread_name, owner->part_plus_one };
	struct sm_thread thread = { { id->pid, id->tid, owner->lifetime, import->namer.origin },
				    owner->thread_name,
				    owner->process_name };
	if (import->opts->timeline && id->fields & SM_SAMPLE_TID)
		SM_TRY(sm_profile_add_thread(profile, thread, &key.thread));
	return sm_profile_add_context(profile, key, labels, count, ret);
}
