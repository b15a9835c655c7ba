#include "output/firefox/samples.h"

#include "profile/timeline.h"

/* From the worst witness of CPU time to the best. */
enum witness { NO_WITNESS, CYCLES, CLOCK };

struct thread_clock {
	bool has_run;
	int64_t last_time;
	uint64_t unreported;
};

struct lister {
	const struct sm_profile *profile;
	struct sm_entries entries;
	struct thread_clock *clocks; /* by thread */
	enum witness witness;
	sm_string family; /* of the event that is the witness */
};

static void free_lister(struct lister *self)
{
	sm_vec_free(&self->entries);
	free(self->clocks);
}

static enum witness witness_of(const struct sm_profile *profile, const struct sm_measure *measure)
{
	const char *name = sm_string_of(profile, measure->family),
		   *unit = sm_string_of(profile,
					profile->columns.items[measure->weight_column].unit);
	if (!measure->samples || !profile->timed_samples.count)
		return NO_WITNESS;
	if ((sm_starts_with(name, "cpu-clock") || sm_starts_with(name, "task-clock")) &&
	    strcmp(unit, "nanoseconds") == 0)
		return CLOCK;
	return sm_starts_with(name, "cycles") || sm_starts_with(name, "cpu-cycles") ? CYCLES
										    : NO_WITNESS;
}

static bool is_witness(const struct lister *self, const struct sm_timed_sample *sample)
{
	return self->witness && sample->is_kept &&
	       self->profile->measures.items[sample->measure].family == self->family;
}

static uint32_t thread_of(const struct lister *self, const struct sm_timed_sample *sample)
{
	return sm_table_id(&self->profile->threads, sm_thread_of(self->profile, sample->sample));
}

/* Since the thread's last sample of the witness; UINT64_MAX for its first. */
static uint64_t take_gap(struct lister *self, const struct sm_timed_sample *sample)
{
	struct thread_clock *clock = &self->clocks[thread_of(self, sample)];
	uint64_t gap =
		clock->has_run ? (uint64_t)sample->time - (uint64_t)clock->last_time : UINT64_MAX;
	clock->has_run = true;
	clock->last_time = sample->time;
	return gap;
}

static int compare_gaps(const void *left, const void *right)
{
	return SM_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Most samples are of busy threads, so the median gap is that of a thread that did not sleep. */
static struct sm_error *find_median_gap(struct lister *self, uint64_t *ret)
{
	SM_AUTO_VEC SM_VEC(uint64_t) gaps = { 0 };
	sm_for_each(entry, &self->entries) {
		uint64_t gap = is_witness(self, &entry->timed) ? take_gap(self, &entry->timed)
							       : UINT64_MAX;
		SM_TRY_ALLOC(gap == UINT64_MAX || sm_vec_push(&gaps, gap));
	}
	sm_vec_sort(&gaps, compare_gaps);
	*ret = gaps.count ? gaps.items[gaps.count / 2] : 0;
	memset(self->clocks, 0, self->profile->threads.count * sizeof(*self->clocks));
	return NULL;
}

static uint64_t cpu_time_of(struct lister *self, const struct sm_timed_sample *sample,
			    uint64_t interval)
{
	if (!is_witness(self, sample))
		return 0;
	if (self->witness == CLOCK)
		return sample->weight;
	uint64_t gap = take_gap(self, sample);
	return gap / 2 < interval ? gap : interval;
}

static uint64_t value_of(const struct sm_profile *profile, const struct sm_value_view *view,
			 const struct sm_entry *entry)
{
	const struct sm_measure *measure = &profile->measures.items[entry->timed.measure];
	uint64_t value = 0;
	sm_for_each(column, &view->columns)
		value += *column == measure->weight_column  ? entry->timed.weight
			 : *column == measure->count_column ? entry->count
							    : 0;
	return value;
}

static int compare_samples(const void *left, const void *right)
{
	const struct sm_firefox_sample *a = left, *b = right;
	int order = SM_COMPARE(a->thread, b->thread);
	order = order ? order : SM_COMPARE(a->time, b->time);
	return order ? order : SM_COMPARE(a->row, b->row);
}

struct sm_error *sm_list_firefox_samples(const struct sm_profile *profile,
					 const struct sm_value_view *view,
					 struct sm_firefox_samples *ret)
{
	SM_GUARD(free_lister) struct lister self = { profile };
	SM_TRY(sm_list_entries(profile, &self.entries));
	SM_TRY_ALLOC(self.clocks = sm_new_array(profile->threads.count, sizeof(*self.clocks)));
	sm_for_each(measure, &profile->measures) {
		if (witness_of(profile, measure) > self.witness) {
			self.witness = witness_of(profile, measure);
			self.family = measure->family;
			ret->interval = measure->period;
		}
	}
	if (self.witness == CYCLES)
		SM_TRY(find_median_gap(&self, &ret->interval));
	ret->has_cpu_times = self.witness;

	int64_t now = ret->start = self.entries.count ? self.entries.items[0].timed.time : 0;
	sm_for_each(entry, &self.entries) {
		uint32_t thread = thread_of(&self, &entry->timed);
		uint64_t value = value_of(profile, view, entry),
			 *unreported = &self.clocks[thread].unreported;
		now = entry->timed.is_kept ? entry->timed.time : now;
		*unreported += cpu_time_of(&self, &entry->timed, ret->interval);
		if (!value)
			continue;
		SM_TRY_ALLOC(sm_vec_push(ret, (struct sm_firefox_sample){ now, value, *unreported,
									  entry->timed.sample,
									  thread }));
		*unreported = 0;
	}
	sm_vec_sort(ret, compare_samples);
	return NULL;
}
