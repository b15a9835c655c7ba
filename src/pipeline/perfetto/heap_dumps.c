#include "pipeline/perfetto/heap_dumps.h"

#include "base/callbacks.h"
#include "input/perfetto/java_names.h"
#include "pipeline/perfetto/heap_views.h"

struct allocator {
	uint32_t key; /* a stack of the trace */
	struct sm_heap_amount allocated, live;
};

struct importer {
	struct sm_trace_import *import;
	int64_t latest;	     /* time of a dump that may be chosen */
	uint32_t most_dumps; /* that a heap has */
	bool has_chosen;
	SM_TABLE(struct allocator) allocators;
};

/* The packets' shares of one dump. */
struct dump {
	const struct sm_heap_dump *first, *end;
	uint32_t number;
};

static void free_importer(struct importer *self)
{
	sm_table_free(&self->allocators);
}

/* Moves on to the heap's next dump, if it has one before `end`. */
static bool next_dump(struct dump *dump, const struct sm_heap_dump *end)
{
	dump->first = dump->end;
	while (dump->end < end && dump->end->stamp.time == dump->first->stamp.time &&
	       (dump->end == dump->first || !dump->first->is_graph))
		dump->end++;
	dump->number++;
	return dump->first < end;
}

static struct sm_error *apply_sample(struct importer *self, const struct sm_heap_sample *sample)
{
	struct allocator *allocator = sm_table_put(&self->allocators, &sample->stack);
	SM_TRY_ALLOC(allocator);
	allocator->allocated.count += sample->allocated.count;
	allocator->allocated.size += sample->allocated.size;
	allocator->live.count += sample->allocated.count - sample->freed.count;
	allocator->live.size += sample->allocated.size - sample->freed.size;
	/* traceconv tells a free by its negative size, and so takes an empty one for
	 * the opposite. */
	if (self->import->opts->like_traceconv && !sample->freed.size)
		allocator->allocated.count -= sample->freed.count;
	return NULL;
}

static struct sm_error *apply(struct importer *self, struct dump dump, bool *changed)
{
	const struct sm_heap_sample *samples = self->import->trace.heap_samples.items;
	if (dump.first->is_graph)
		sm_table_free(&self->allocators);
	*changed = false;
	for (const struct sm_heap_dump *share = dump.first; share < dump.end; share++) {
		for (size_t i = 0; i < share->sample_count; i++) {
			if (!samples[share->first_sample + i].stack)
				continue;
			SM_TRY(apply_sample(self, &samples[share->first_sample + i]));
			*changed = true;
		}
	}
	return NULL;
}

static struct sm_error *add_allocators(struct importer *self, const struct sm_heap_views *views,
				       sm_string package, uint32_t context)
{
	struct sm_trace_import *import = self->import;
	sm_for_each(allocator, &self->allocators) {
		struct sm_sample sample = { .context = context };
		struct sm_heap_amount live = allocator->live;
		uint32_t row;
		/* Only a damaged dump frees more than it allocated. */
		if (!import->opts->like_traceconv) {
			live.count = (int64_t)live.count < 0 ? 0 : live.count;
			live.size = (int64_t)live.size < 0 ? 0 : live.size;
		}
		SM_TRY(sm_trace_name_stack(&import->namer, allocator->key, package, &sample.stack));
		SM_TRY(sm_profile_add_sample(import->profile, sample, &row));
		SM_TRY(sm_profile_count(import->profile, row, views->live, live.count, live.size));
		if (views->has_allocated)
			SM_TRY(sm_profile_count(import->profile, row, views->allocated,
						allocator->allocated.count,
						allocator->allocated.size));
	}
	return NULL;
}

/* For a time line: what each dump up to `last` has added. A graph stands alone. */
static struct sm_error *add_changes(struct importer *self, const struct sm_heap_dump *first,
				    struct dump last, sm_string package, uint32_t context)
{
	struct sm_trace_import *import = self->import;
	struct sm_profile *profile = import->profile;
	for (const struct sm_heap_dump *share = first->is_graph ? last.first : first;
	     share < last.end; share++) {
		for (size_t i = 0; i < share->sample_count; i++) {
			const struct sm_heap_sample *given =
				&import->trace.heap_samples.items[share->first_sample + i];
			struct sm_sample sample = { .context = context };
			struct sm_allocation gain = { share->stamp.time,
						      (int64_t)given->allocated.count,
						      (int64_t)given->allocated.size };
			if (!given->stack)
				continue;
			SM_TRY(sm_trace_name_stack(&import->namer, given->stack, package,
						   &sample.stack));
			SM_TRY(sm_profile_add_sample(profile, sample, &gain.sample));
			struct sm_allocation loss = { gain.time, (int64_t)-given->freed.count,
						      (int64_t)-given->freed.size, gain.sample };
			SM_TRY_ALLOC(!(gain.count | gain.size) ||
				     sm_vec_push(&profile->allocations, gain));
			SM_TRY_ALLOC(!(loss.count | loss.size) ||
				     sm_vec_push(&profile->allocations, loss));
		}
	}
	return NULL;
}

/* `start` is when the time that the dump covers began. */
static struct sm_error *add_dump(struct importer *self, const struct sm_heap_dump *first,
				 struct dump dump, int64_t start, struct sm_owner owner,
				 const struct sm_heap_views *views)
{
	struct sm_trace_import *import = self->import;
	const struct sm_heap_dump *head = dump.first;
	uint32_t context, uid = import->trace.tasks.lifetimes.items[head->process].uid;

	owner.time = head->stamp.time;
	owner.dump = (uint32_t)(head - import->trace.dumps.items) + 1;
	SM_TRY(sm_import_string(import, head->heap, &owner.heap));
	SM_TRY(sm_builder_context(import->builder, &owner, NULL, &context));
	struct sm_part *part = sm_builder_part(import->builder, context);
	if (part) {
		part->is_java = head->is_graph;
		part->dump = dump.number;
		part->group = views->group;
		part->has_span = true;
		part->start = start;
		part->end = head->stamp.time;
	}
	sm_widen_span(&import->first_time, &import->last_time, start);
	sm_widen_span(&import->first_time, &import->last_time, head->stamp.time);

	SM_TRY(sm_progress(import->opts->callbacks, SM_STAGE_NAMING, 0, 0));
	sm_string package = sm_trace_package_of_uid(&import->trace, uid);
	SM_TRY(add_allocators(self, views, package, context));
	return import->opts->timeline ? add_changes(self, first, dump, package, context) : NULL;
}

static bool may_be_chosen(const struct importer *self, struct dump dump)
{
	const struct sm_trace_import *import = self->import;
	int64_t time = dump.first->stamp.time;
	return time >= import->builder->filter.from && time <= self->latest &&
	       (!import->opts->dump || dump.number == import->opts->dump);
}

static struct sm_error *add_heap(struct importer *self, const struct sm_heap_dump *first,
				 const struct sm_heap_dump *end)
{
	struct sm_trace_import *import = self->import;
	const struct sm_convert_opts *opts = import->opts;
	struct sm_heap_views views;
	SM_TRY(sm_heap_views_add(import->profile, first,
				 sm_trace_string(&import->trace, first->heap), opts->like_traceconv,
				 &views));

	struct sm_owner owner = { SM_KNOWS_THREAD | SM_KNOWS_TIME, first->pid, first->pid };
	const struct sm_trace_task *process = &import->trace.tasks.lifetimes.items[first->process];
	SM_TRY(sm_import_string(import, sm_process_name_of(process), &owner.process_name));
	owner.thread_name = owner.process_name;
	owner.lifetime = first->process;

	uint32_t last_chosen = 0;
	for (struct dump dump = { .end = first }; next_dump(&dump, end);) {
		last_chosen = may_be_chosen(self, dump) ? dump.number : last_chosen;
		self->most_dumps = SM_MAX(self->most_dumps, dump.number);
	}
	self->has_chosen |= last_chosen != 0;
	if (!sm_import_passes(import, &owner))
		return NULL;

	/* Dumps are cumulative, so one profile never has two of the same heap. */
	bool takes_all = opts->split && opts->dump_time.base == SM_TIME_OPEN;
	sm_table_free(&self->allocators);
	for (struct dump dump = { .end = first };
	     next_dump(&dump, end) && dump.number <= last_chosen;) {
		bool changed;
		SM_TRY(apply(self, dump, &changed));
		int64_t start = first->is_graph ? dump.first->stamp.time
						: SM_MIN(first->start.time, first->stamp.time);
		if ((takes_all ? may_be_chosen(self, dump) : dump.number == last_chosen) &&
		    (changed || !opts->like_traceconv))
			SM_TRY(add_dump(self, first, dump, start, owner, &views));
	}
	return NULL;
}

struct sm_error *sm_import_heap_dumps(struct sm_trace_import *import)
{
	const struct sm_convert_opts *opts = import->opts;
	const struct sm_trace *trace = &import->trace;
	int64_t asked = sm_resolve_bound(opts->dump_time, import->start, INT64_MAX);
	SM_GUARD(free_importer)
	struct importer self = { .import = import,
				 .latest = SM_MIN(asked, import->builder->filter.to) };

	for (size_t first = 0, end = 0; first < trace->dumps.count; first = end) {
		const struct sm_heap_dump *dumps = trace->dumps.items;
		size_t samples = 0;
		while (end < trace->dumps.count && sm_dumps_share_heap(&dumps[first], &dumps[end]))
			samples += dumps[end++].sample_count;
		if (samples && sm_import_wants_heap(import, &dumps[first]))
			SM_TRY(add_heap(&self, dumps + first, dumps + end));
	}
	if (opts->dump > self.most_dumps)
		return sm_error_mismatch(trace->file,
					 "there is no dump %u: no heap has more than %u",
					 opts->dump, self.most_dumps);
	if (opts->dump_time.base != SM_TIME_OPEN && !self.has_chosen)
		return sm_error_mismatch(
			trace->file,
			"no heap was dumped by that time; the trace's profile data starts at %.9f",
			(double)import->start / 1e9);
	return NULL;
}
