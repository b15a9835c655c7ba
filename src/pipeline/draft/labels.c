#include "pipeline/draft/labels.h"

#include "base/callbacks.h"

static const struct {
	const char *key, *unit;
	const char *recorded_by; /* NULL if nearly every recording has it */
} kinds[SM_LABEL_COUNT] = {
	[SM_LABEL_PID] = { "pid", "", NULL },
	[SM_LABEL_TID] = { "tid", "", NULL },
	[SM_LABEL_TIMESTAMP] = { "timestamp_ns", "", "perf record -T" },
	[SM_LABEL_CPU] = { "cpu", "cpu", "perf record --sample-cpu" },
	[SM_LABEL_COMM] = { "comm", "", NULL },
	[SM_LABEL_THREAD_COMM] = { "thread_comm", "", NULL },
	[SM_LABEL_EXECUTION_MODE] = { "execution_mode", "", NULL },
	[SM_LABEL_THREAD_TYPE] = { "thread_type", "", "stackmill convert --thread-type" },
	[SM_LABEL_CGROUP] = { "cgroup", "", "perf record --all-cgroups" },
	[SM_LABEL_CODE_PAGE_SIZE] = { "code_page_size", "", "perf record --code-page-size" },
	[SM_LABEL_DATA_PAGE_SIZE] = { "data_page_size", "", "perf record --data-page-size" },
	[SM_LABEL_CACHE_LATENCY] = { "cache_latency", "cycles", "perf mem record" },
	[SM_LABEL_TOTAL_LATENCY] = { "total_latency", "cycles", "perf mem record" },
	[SM_LABEL_DATA_SOURCE] = { "data_src", "", "perf mem record" },
	[SM_LABEL_SNOOP_STATUS] = { "snoop_status", "", NULL },
	[SM_LABEL_HEAP] = { "heap", "", NULL },
};

static const char *const mode_names[SM_MODE_MASK + 1] = {
	[SM_MODE_KERNEL] = "Host Kernel",    [SM_MODE_USER] = "Host User",
	[SM_MODE_HYPERVISOR] = "Hypervisor", [SM_MODE_GUEST_KERNEL] = "Guest Kernel",
	[SM_MODE_GUEST_USER] = "Guest User",
};

/* The bits of a data source, each list from its lowest bit up. */
enum { LEVEL_HIT_BIT = 6, FIRST_LEVEL_BIT = 8, FIRST_SNOOP_BIT = 20 };

static const char *const level_names[] = {
	"L1",	       "LFB",	  "L2",	    "Local L3",	 "Local DRAM",	    "Remote DRAM",
	"Remote DRAM", "Near L3", "Far L3", "IO Memory", "Uncached Memory",
};
static const char *const snoop_names[] = { "None", "Hit", "Miss", "HitM" };

static struct sm_error *unknown_key(const char *key)
{
	SM_AUTO_VEC struct sm_bytes keys = { 0 };
	for (size_t kind = 0; kind < SM_LABEL_COUNT; kind++) {
		SM_TRY_ALLOC(!kind || sm_vec_append(&keys, ", ", 2));
		SM_TRY_ALLOC(sm_vec_append(&keys, kinds[kind].key, strlen(kinds[kind].key)));
	}
	return sm_error_usage("there is no label '%s'; the labels are: %.*s", key, (int)keys.count,
			      keys.items);
}

struct sm_error *sm_labeller_init(const struct sm_convert_opts *opts, struct sm_profile *profile,
				  struct sm_labeller *ret)
{
	*ret = (struct sm_labeller){ 0 };
	for (const char *const *key = opts->labels; key && *key; key++) {
		size_t kind = 0;
		while (kind < SM_LABEL_COUNT && strcmp(kinds[kind].key, *key) != 0)
			kind++;
		if (kind == SM_LABEL_COUNT)
			return unknown_key(*key);
		ret->wanted |= 1U << kind | (kind == SM_LABEL_DATA_SOURCE) << SM_LABEL_SNOOP_STATUS;
	}
	for (size_t kind = 0; kind < SM_LABEL_COUNT; kind++) {
		SM_TRY(sm_intern(profile, kinds[kind].key, &ret->blanks[kind].key));
		SM_TRY(sm_intern(profile, kinds[kind].unit, &ret->blanks[kind].unit));
	}
	for (size_t i = 0; i < opts->thread_type_count; i++) {
		struct sm_typed_thread *thread =
			sm_table_put(&ret->thread_types, &opts->thread_types[i].tid);
		SM_TRY_ALLOC(thread);
		SM_TRY(sm_intern(profile, opts->thread_types[i].type, &thread->type));
	}
	return NULL;
}

void sm_labeller_free(struct sm_labeller *labeller)
{
	sm_table_free(&labeller->thread_types);
}

static const char *first_bit(uint64_t bits, const char *const *names, size_t count,
			     const char *otherwise)
{
	size_t bit = bits ? (size_t)__builtin_ctzll(bits) : count;
	return bit < count ? names[bit] : otherwise;
}

/* For the labels whose value is one of a few words; NULL if the sample has none. */
static const char *word_of(enum sm_label_kind kind, const struct sm_perf_sample *sample)
{
	uint64_t source = sample->data_source;
	if (kind == SM_LABEL_EXECUTION_MODE)
		return mode_names[sample->mode];
	if (kind == SM_LABEL_DATA_SOURCE && source >> LEVEL_HIT_BIT & 1)
		return first_bit(source >> FIRST_LEVEL_BIT, level_names, SM_COUNT_OF(level_names),
				 "Unknown Level");
	if (kind == SM_LABEL_SNOOP_STATUS && sample->id.fields & SM_SAMPLE_DATA_SRC)
		return first_bit(source >> FIRST_SNOOP_BIT, snoop_names, SM_COUNT_OF(snoop_names),
				 "Unknown Status");
	return NULL;
}

/* Returns whether the label is a number that the sample has. */
static bool number_of(enum sm_label_kind kind, const struct sm_perf_sample *sample, uint64_t *ret)
{
	const struct sm_sample_id *id = &sample->id;
	bool weight_is_struct = id->fields & SM_SAMPLE_WEIGHT_STRUCT;
	switch (kind) {
	case SM_LABEL_PID:
	case SM_LABEL_TID:
		*ret = (uint64_t)(int32_t)(kind == SM_LABEL_PID ? id->pid : id->tid);
		return id->fields & SM_SAMPLE_TID;
	case SM_LABEL_TIMESTAMP:
		*ret = id->time;
		return id->fields & SM_SAMPLE_TIME;
	case SM_LABEL_CPU:
		*ret = id->cpu;
		return id->fields & SM_SAMPLE_CPU;
	case SM_LABEL_CODE_PAGE_SIZE:
		*ret = sample->code_page_size;
		return *ret;
	case SM_LABEL_DATA_PAGE_SIZE:
		*ret = sample->data_page_size;
		return *ret;
	case SM_LABEL_CACHE_LATENCY:
		*ret = weight_is_struct ? (uint32_t)sample->weight : 0;
		return *ret;
	case SM_LABEL_TOTAL_LATENCY:
		*ret = weight_is_struct ? (uint16_t)(sample->weight >> 32) : sample->weight;
		return *ret;
	default:
		return false;
	}
}

struct sm_error *sm_label_sample(struct sm_labeller *labeller, const struct sm_machine *machine,
				 const struct sm_perf_sample *sample, sm_string process_name,
				 sm_string thread_name, size_t *count, struct sm_label *ret)
{
	const struct sm_typed_thread *typed =
		sm_table_find(&labeller->thread_types, &sample->id.tid);
	const sm_string texts[SM_LABEL_COUNT] = {
		[SM_LABEL_COMM] = process_name,
		[SM_LABEL_THREAD_COMM] = thread_name,
		[SM_LABEL_THREAD_TYPE] = typed ? typed->type : 0,
		[SM_LABEL_CGROUP] = sample->id.fields & SM_SAMPLE_CGROUP
					    ? sm_machine_cgroup(machine, sample->cgroup)
					    : 0,
	};

	*count = 0;
	for (uint32_t left = labeller->wanted; left; left &= left - 1) {
		enum sm_label_kind kind = __builtin_ctz(left);
		struct sm_label label = labeller->blanks[kind];
		const char *word = word_of(kind, sample);
		label.text = texts[kind];
		if (word)
			SM_TRY(sm_intern(machine->profile, word, &label.text));
		if (!label.text && !number_of(kind, sample, &label.number))
			continue;
		ret[(*count)++] = label;
		labeller->given |= 1U << kind;
	}
	return NULL;
}

struct sm_error *sm_labeller_warn(const struct sm_labeller *labeller,
				  const struct sm_callbacks *callbacks)
{
	for (size_t kind = 0; kind < SM_LABEL_COUNT; kind++)
		if ((labeller->wanted & ~labeller->given) >> kind & 1 && kinds[kind].recorded_by)
			SM_TRY(sm_warn(callbacks,
				       "no sample has a value for the label %s; `%s` provides it",
				       kinds[kind].key, kinds[kind].recorded_by));
	return NULL;
}
