#include "pipeline/perf/owner.h"

/* The bits of a data source, each list from its lowest bit up. */
enum { LEVEL_HIT_BIT = 6, FIRST_LEVEL_BIT = 8, FIRST_SNOOP_BIT = 20 };

static const char *const level_names[] = {
	"L1",	       "LFB",	  "L2",	    "Local L3",	 "Local DRAM",	    "Remote DRAM",
	"Remote DRAM", "Near L3", "Far L3", "IO Memory", "Uncached Memory",
};
static const char *const snoop_names[] = { "None", "Hit", "Miss", "HitM" };

struct sm_error *sm_check_events(const struct sm_filter *filter, const char *file,
				 const struct sm_events *events)
{
	struct sm_sample_id any = { .fields = events->count ? 0 : UINT64_MAX };
	sm_for_each(event, events)
		any.fields |= event->fields;
	unsigned missing = filter->needs & ~sm_owner_of_id(&any, 0).known;

	if (filter->opts->data_addresses && !(any.fields & SM_SAMPLE_ADDR))
		return sm_error_mismatch(
			file, "its samples have no data addresses; record with `perf record -d`");
	if (missing & SM_KNOWS_CPU)
		return sm_error_mismatch(
			file,
			"its samples do not say which CPU they are from; record with `perf record --sample-cpu`");
	if (missing & SM_KNOWS_THREAD)
		return sm_error_mismatch(file, "its samples do not say which thread they are from");
	if (missing & SM_KNOWS_TIME)
		return sm_error_mismatch(file,
					 "its samples have no times; record with `perf record -T`");
	return NULL;
}

static const char *first_bit(uint64_t bits, const char *const *names, size_t count,
			     const char *otherwise)
{
	size_t bit = bits ? (size_t)__builtin_ctzll(bits) : count;
	return bit < count ? names[bit] : otherwise;
}

static void set_unless_zero(struct sm_label_values *values, enum sm_label_kind kind,
			    uint64_t number)
{
	if (number)
		sm_set_label_number(values, kind, number);
}

struct sm_error *sm_details_of(const struct sm_machine *machine,
			       const struct sm_perf_sample *sample, struct sm_label_values *ret)
{
	uint64_t fields = sample->id.fields, source = sample->data_source;
	bool weight_is_struct = fields & SM_SAMPLE_WEIGHT_STRUCT;

	set_unless_zero(ret, SM_LABEL_CODE_PAGE_SIZE, sample->code_page_size);
	set_unless_zero(ret, SM_LABEL_DATA_PAGE_SIZE, sample->data_page_size);
	set_unless_zero(ret, SM_LABEL_CACHE_LATENCY,
			weight_is_struct ? (uint32_t)sample->weight : 0);
	set_unless_zero(ret, SM_LABEL_TOTAL_LATENCY,
			weight_is_struct ? (uint16_t)(sample->weight >> 32) : sample->weight);
	if (fields & SM_SAMPLE_CGROUP)
		ret->texts[SM_LABEL_CGROUP] = sm_machine_cgroup(machine, sample->cgroup);
	if (source >> LEVEL_HIT_BIT & 1)
		SM_TRY(sm_intern(machine->profile,
				 first_bit(source >> FIRST_LEVEL_BIT, level_names,
					   SM_COUNT_OF(level_names), "Unknown Level"),
				 &ret->texts[SM_LABEL_DATA_SOURCE]));
	if (fields & SM_SAMPLE_DATA_SRC)
		SM_TRY(sm_intern(machine->profile,
				 first_bit(source >> FIRST_SNOOP_BIT, snoop_names,
					   SM_COUNT_OF(snoop_names), "Unknown Status"),
				 &ret->texts[SM_LABEL_SNOOP_STATUS]));
	return NULL;
}
