#include "input/live/sampling.h"

#include "base/callbacks.h"
#include "input/live/refusal.h"
#include "record/abi.h"
#include <errno.h>
#include <stdio.h>

enum {
	USUAL_FREQUENCY = 999, /* out of step with timers */
	FEWEST_COPIES_IN_RING = 32,
};

struct generic_event {
	const char *name, *alias;
	uint32_t type;
	uint64_t config;
};

#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config

static const struct generic_event generic_events[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", "", HARDWARE(INSTRUCTIONS) },
	{ "cache-references", "", HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", "", HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", "", HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", "", HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", "", HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", "", SOFTWARE(CPU_CLOCK) },
	{ "task-clock", "", SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", "", SOFTWARE(EMULATION_FAULTS) },
};

static bool is_called(const char *text, const char *name)
{
	const char *rest = *name && sm_starts_with(text, name) ? text + strlen(name) : NULL;
	return rest && (!*rest || strcmp(rest, ":u") == 0 || strcmp(rest, ":k") == 0);
}

static struct sm_error *find_event(const char *name, const struct generic_event **ret)
{
	for (*ret = generic_events; *ret < generic_events + SM_COUNT_OF(generic_events); ++*ret)
		if (is_called(name, (*ret)->name) || is_called(name, (*ret)->alias))
			return NULL;
	SM_AUTO_VEC struct sm_bytes list = { 0 };
	for (size_t i = 0; i < SM_COUNT_OF(generic_events); i++)
		SM_TRY_ALLOC(sm_vec_push(&list, ' ') &&
			     sm_vec_append(&list, generic_events[i].name,
					   strlen(generic_events[i].name)));
	return sm_error_usage("there is no event '%s'; these, with :u or :k if need be, are:%.*s",
			      name, (int)list.count, list.items);
}

struct sm_error *sm_check_event_names(const char *const *names)
{
	const struct generic_event *event;
	for (; names && *names; names++)
		SM_TRY(find_event(*names, &event));
	return NULL;
}

struct chooser {
	const struct sm_rings *rings;
	struct perf_event_attr common;
	struct sm_sampling *chosen;
};

/* On every CPU, since a hybrid processor may count an event on only some. Sets errno. */
static bool can_open(const struct chooser *self, struct perf_event_attr attr)
{
	attr.disabled = 1;
	sm_for_each(pair, self->rings) {
		int fd = sm_open_event(&attr, 0, pair->cpu);
		if (fd < 0)
			return false;
		sm_close_at(&fd);
		if (attr.type == PERF_TYPE_SOFTWARE)
			break;
	}
	return true;
}

/* These happen in the kernel, so without it they would never be sampled. */
static bool is_of_scheduler(const struct generic_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static struct sm_error *describe(const struct chooser *self, const char *name,
				 struct sm_sampled_event *ret)
{
	const struct generic_event *event;
	SM_TRY(find_event(name, &event));
	struct perf_event_attr attr = self->common;
	attr.type = event->type;
	attr.config = event->config;
	attr.exclude_user = sm_ends_with(name, ":k");
	attr.exclude_kernel =
		sm_ends_with(name, ":u") ||
		(attr.exclude_kernel && !attr.exclude_user && !is_of_scheduler(event));
	attr.exclude_callchain_kernel = attr.exclude_kernel;
	ret->attr = attr;
	snprintf(ret->name, sizeof(ret->name), "%s%s", event->name,
		 attr.exclude_kernel ? ":u"
		 : attr.exclude_user ? ":k"
				     : "");
	return NULL;
}

static struct sm_error *add(struct chooser *self, const struct sm_sampled_event *event)
{
	if (!can_open(self, event->attr))
		return sm_refusal(event->name, &event->attr, 0);
	SM_TRY_ALLOC(sm_vec_push(self->chosen, *event));
	return NULL;
}

/* Beside time off the CPU, time on it compares better than cycles. */
static struct sm_error *add_best(struct chooser *self, bool off_cpu)
{
	struct sm_sampled_event event;
	SM_TRY(describe(self, "cycles", &event));
	if (off_cpu || !can_open(self, event.attr))
		SM_TRY(describe(self, "cpu-clock", &event));
	return add(self, &event);
}

/* A sample each time that a thread leaves the CPU, and a record when it is back. */
static struct sm_error *add_switches(struct chooser *self)
{
	struct sm_sampled_event event;
	SM_TRY(describe(self, "context-switches", &event));
	event.attr.freq = 0;
	event.attr.sample_period = 1;
	event.attr.context_switch = 1;
	return add(self, &event);
}

static struct perf_event_attr common_attr(const struct sm_recorder_opts *opts, size_t ring_size)
{
	struct perf_event_attr attr = sm_attr_of_nothing();
	long limit = sm_kernel_setting("perf_event_max_sample_rate", USUAL_FREQUENCY);
	attr.freq = 1;
	attr.sample_freq = opts->frequency ? opts->frequency : SM_MIN(limit, USUAL_FREQUENCY);
	attr.sample_max_stack =
		(uint16_t)SM_MIN(sm_kernel_setting("perf_event_max_stack", 0), (long)UINT16_MAX);
	attr.inherit = !opts->whole_system;
	attr.disabled = attr.enable_on_exec = !opts->whole_system && !opts->pids.count;
	if (sm_copies_stacks(opts)) {
		/* The kernel copies only as much as a stack has, so a large size costs just room.
		 */
		size_t fitting =
			SM_MIN(ring_size / FEWEST_COPIES_IN_RING, (size_t)SM_LARGEST_STACK_COPY);
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = SM_USER_REGISTERS;
		attr.sample_stack_user =
			opts->stack_size ? (opts->stack_size + 7) / 8 * 8 : fitting;
	}
	return attr;
}

/* Whether the kernel may be sampled, and whether it keeps a count of losses, as since 6.0. */
static void ask_kernel(struct chooser *self)
{
	struct perf_event_attr attr = sm_attr_of_nothing();
	attr.read_format = SM_READ_LOST;
	self->common.read_format = can_open(self, attr) ? SM_READ_LOST : 0;
	attr = sm_attr_of_nothing();
	attr.exclude_kernel = 0;
	self->common.exclude_kernel = !can_open(self, attr);
}

static struct perf_event_attr attr_of_changes(const struct chooser *self)
{
	struct perf_event_attr attr = sm_attr_of_nothing();
	attr.inherit = self->common.inherit;
	attr.disabled = attr.enable_on_exec = self->common.enable_on_exec;
	attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = 1;
	attr.ksymbol = !self->common.exclude_kernel;
	return attr;
}

struct sm_error *sm_sampling_choose(const struct sm_recorder_opts *opts,
				    const struct sm_rings *rings,
				    const struct sm_callbacks *callbacks, struct sm_sampling *ret)
{
	struct chooser self = { rings, common_attr(opts, rings->items[0].samples.size), ret };
	ask_kernel(&self);
	ret->changes = attr_of_changes(&self);
	ret->sees_kernel = !self.common.exclude_kernel;
	for (const char *const *name = opts->events; name && *name; name++) {
		struct sm_sampled_event event;
		SM_TRY(describe(&self, *name, &event));
		SM_TRY(add(&self, &event));
	}
	if (!ret->count)
		SM_TRY(add_best(&self, opts->off_cpu));
	if (opts->off_cpu)
		SM_TRY(add_switches(&self));
	if (ret->sees_kernel || opts->whole_system ||
	    (opts->events && *opts->events && sm_ends_with(*opts->events, ":u")))
		return NULL;
	return sm_warn(callbacks,
		       "only user code is recorded; the kernel's needs " SM_CURE_FOR_KERNEL);
}
