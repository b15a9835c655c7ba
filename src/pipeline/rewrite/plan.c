#include "pipeline/rewrite/plan.h"

#include "base/callbacks.h"
#include "record/perf_proto.h"
#include "record/tracing_data.h"
#include "symbols/android/art.h"

enum {
	STACK_FIELDS = SM_SAMPLE_REGS_USER | SM_SAMPLE_STACK_USER,
	UNMOVABLE_FIELDS = STACK_FIELDS | SM_SAMPLE_REGS_INTR | SM_SAMPLE_RAW | SM_SAMPLE_AUX |
			   SM_SAMPLE_PHYS_ADDR,
};

void sm_plan_free(struct sm_plan *plan)
{
	sm_vec_free(&plan->files);
	sm_packer_free(&plan->tracing_data);
	sm_events_free(&plan->result.events);
	sm_arena_free(&plan->result.arena);
}

/* Remapping keeps only what is known to hold no address, so a kind that is new to us cannot leak.
 */
bool sm_plan_keeps_record(const struct sm_rewrite_opts *opts, uint32_t type)
{
	switch (type) {
	case SM_RECORD_MMAP ... SM_RECORD_MMAP2:
	case SM_RECORD_LOST_SAMPLES ... SM_RECORD_KSYMBOL:
	case SM_RECORD_CGROUP:
	case SM_RECORD_CALLCHAIN_DEFERRED:
	case SM_RECORD_ID_INDEX:
	case SM_RECORD_THREAD_MAP:
	case SM_RECORD_CPU_MAP:
	case SM_RECORD_TIME_CONV:
	case SM_RECORD_FINISHED_INIT:
		return true;
	/* The writer makes these anew. */
	case SM_RECORD_ATTR ... SM_RECORD_FINISHED_ROUND:
	case SM_RECORD_FEATURE:
	/* Hardware traces are stepped over. */
	case SM_RECORD_AUXTRACE_INFO:
	case SM_RECORD_AUXTRACE:
		return false;
	default:
		return !opts->remap;
	}
}

static bool keeps_feature(const struct sm_rewrite_opts *opts, unsigned feature)
{
	switch (feature) {
	case SM_FEATURE_HOSTNAME ... SM_FEATURE_CMDLINE:
	case SM_FEATURE_CPU_TOPOLOGY ... SM_FEATURE_GROUP_DESC:
	case SM_FEATURE_CACHE:
	case SM_FEATURE_CLOCKID:
	case SM_FEATURE_CPU_PMU_CAPS ... SM_FEATURE_PMU_CAPS:
	case SM_FEATURE_META_INFO:
		return true;
	/* These describe how the original was stored. */
	case SM_FEATURE_BUILD_ID:
	case SM_FEATURE_EVENT_DESC:
	case SM_FEATURE_AUXTRACE:
	case SM_FEATURE_SAMPLE_TIME:
	case SM_FEATURE_DIR_FORMAT:
	case SM_FEATURE_COMPRESSED:
		return false;
	default:
		return !opts->remap;
	}
}

/* A breakpoint or a probe is configured by its address, and may be named after it. */
static struct sm_error *hide_configuration(struct sm_arena *arena, struct sm_event *event)
{
	uint8_t *attr = sm_arena_copy(arena, event->attr, event->attr_size);
	SM_TRY_ALLOC(event->attr = attr);
	memset(attr + SM_ATTR_AT_CONFIG1, 0,
	       SM_MIN(event->attr_size, (size_t)SM_ATTR_AT_BRANCH_TYPE) - SM_ATTR_AT_CONFIG1);
	if (event->attr_size > SM_ATTR_AT_SIGNAL_DATA)
		memset(attr + SM_ATTR_AT_SIGNAL_DATA, 0, event->attr_size - SM_ATTR_AT_SIGNAL_DATA);
	if (event->type == SM_TYPE_BREAKPOINT)
		event->name = "breakpoint";
	return NULL;
}

static void choose_fields(const struct sm_rewrite_opts *opts, struct sm_event *event)
{
	uint64_t kept = ~UINT64_C(0);
	if (opts->unwind && sm_event_copies_stack(event))
		kept &= ~(uint64_t)STACK_FIELDS;
	if (opts->remap)
		kept &= ((uint64_t)SM_SAMPLE_WEIGHT_STRUCT * 2 - 1) & ~(uint64_t)UNMOVABLE_FIELDS;
	if (opts->format == SM_RECORDING_PERF_PROTO)
		kept &= SM_PROTO_SAMPLE_FIELDS;

	uint64_t lost = event->fields & ~kept;
	if ((lost & STACK_FIELDS && sm_event_copies_stack(event)) ||
	    (lost & SM_SAMPLE_RAW && event->is_off_cpu)) {
		event->fields |= SM_SAMPLE_CALLCHAIN;
		event->flags &= ~(UINT64_C(1) << SM_ATTR_EXCLUDE_CALLCHAIN_USER |
				  UINT64_C(1) << SM_ATTR_EXCLUDE_CALLCHAIN_KERNEL);
	}
	event->fields &= kept;
}

/* The symbols of the kernel and of JIT code are listed by their real addresses. */
static bool has_no_real_addresses(const struct sm_recorded_file *file)
{
	return file->kind == SM_RECORDED_DEX ||
	       (file->kind == SM_RECORDED_ELF &&
		sm_art_code_of(file->path, SM_AS_SIMPLEPERF) != SM_ART_JIT);
}

static struct sm_error *keep_movable_symbols(struct sm_plan *plan,
					     const struct sm_recording *original)
{
	unsigned feature =
		original->features[SM_FEATURE_FILE].data ? SM_FEATURE_FILE : SM_FEATURE_FILE2;
	plan->files.count = 0;
	SM_TRY(sm_simpleperf_copy_files(original->features[feature], feature == SM_FEATURE_FILE2,
					has_no_real_addresses, &plan->files));
	plan->result.features[feature] =
		(struct sm_cursor){ plan->files.items, .len = plan->files.count };
	plan->result.simpleperf = &plan->simpleperf;
	return NULL;
}

/* perf refuses a file that has tracepoints and not their formats. */
static struct sm_error *declare_tracepoints(struct sm_plan *plan)
{
	struct sm_bytes *bytes = &plan->tracing_data.bytes;
	bytes->count = 0;
	SM_TRY(sm_pack_blank_tracing_data(&plan->tracing_data, &plan->result.events));
	plan->result.features[SM_FEATURE_TRACING_DATA] =
		(struct sm_cursor){ bytes->items, .len = bytes->count };
	return NULL;
}

struct sm_error *sm_plan_update(struct sm_plan *plan, const struct sm_rewrite_opts *opts,
				struct sm_recording *original)
{
	struct sm_recording *result = &plan->result;
	if (result->name && result->events.count != original->events.count)
		return sm_error_mismatch(original->name,
					 "it adds events as it goes, which cannot be rewritten");
	if (!original->events.count)
		return sm_error_bad_data(original->name, SM_NO_OFFSET,
					 "it ends before its first event is described");
	SM_TRY(sm_recording_name_events(original));
	SM_TRY(sm_events_copy(&original->events, &result->events));
	sm_for_each(event, &result->events) {
		choose_fields(opts, event);
		if (opts->remap)
			SM_TRY(hide_configuration(&result->arena, event));
	}
	result->name = original->name;
	result->swap = original->swap;
	result->command = original->command;
	result->simpleperf = original->simpleperf;
	result->build_ids.items = original->build_ids.items;
	result->build_ids.count = original->build_ids.count;
	for (unsigned feature = 0; feature < SM_FEATURE_COUNT; feature++)
		if (keeps_feature(opts, feature))
			result->features[feature] = original->features[feature];
	if (opts->format != SM_RECORDING_PERF_PROTO && !original->simpleperf &&
	    (opts->remap || !original->features[SM_FEATURE_TRACING_DATA].data))
		SM_TRY(declare_tracepoints(plan));
	return opts->remap && original->simpleperf ? keep_movable_symbols(plan, original) : NULL;
}

struct sm_error *sm_plan_warn(const struct sm_plan *plan, const struct sm_rewrite_opts *opts,
			      const struct sm_recording *original,
			      const struct sm_callbacks *callbacks)
{
	static const struct {
		uint64_t fields;
		const char *what;
	} parts[] = {
		{ SM_SAMPLE_STACK_USER, "stack copies were unwound into call chains, and then" },
		{ SM_SAMPLE_REGS_USER | SM_SAMPLE_REGS_INTR, "registers were" },
		{ SM_SAMPLE_RAW, "raw payloads were" },
		{ SM_SAMPLE_AUX, "AUX data was" },
		{ SM_SAMPLE_PHYS_ADDR, "physical addresses were" },
	};
	bool is_proto = opts->format == SM_RECORDING_PERF_PROTO;
	uint64_t lost = 0;
	sm_for_each(event, &original->events)
		lost |= event->fields & ~plan->result.events.items[event->index].fields;
	for (size_t i = 0; i < SM_COUNT_OF(parts) && (opts->remap || is_proto); i++)
		if (lost & parts[i].fields)
			SM_TRY(sm_warn(callbacks, "%s: its %s removed: %s", original->name,
				       parts[i].what,
				       opts->remap ? "such data cannot be remapped"
						   : "PerfDataProto has no place for such data"));
	if (original->simpleperf && (opts->remap || is_proto))
		SM_TRY(sm_warn(
			callbacks, "%s: %s", original->name,
			is_proto
				? "its symbols were removed: PerfDataProto has no place for them"
				: "its symbols for the kernel and for JIT code were removed: they are at real addresses"));
	return NULL;
}
