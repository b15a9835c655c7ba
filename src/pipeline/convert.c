#include "pipeline/convert.h"

#include "base/parallel.h"
#include "base/report.h"
#include "pipeline/open_input.h"
#include "pipeline/options.h"
#include "pipeline/reading.h"
#include "pipeline/trace_import.h"
#include "profile/focus.h"
#include "profile/seal.h"
#include "symbols/art_stacks.h"
#include "symbols/symbolize.h"

/* What the inputs share. */
struct conversion {
	struct sm_convert_opts opts;
	struct sm_callbacks callbacks;
	enum sm_driver driver;
	struct sm_profile *profile;
	struct sm_filter filter;
	struct sm_focus focus;
	struct sm_labeller labeller;
	struct sm_search search;
	struct sm_binaries binaries;
	struct sm_recorded_names recorded;
	struct sm_modules modules;
	struct sm_mapping_counts main_samples;
	struct sm_health health;
	bool had_traces;	   /* which have samples, even if none was kept */
	uint64_t lost_from_traces; /* samples that have no place in the profile */
};

static void free_conversion(struct conversion *self)
{
	sm_modules_free(&self->modules);
	sm_binaries_free(&self->binaries);
	sm_recorded_names_free(&self->recorded);
	sm_search_free(&self->search);
	sm_labeller_free(&self->labeller);
	sm_focus_free(&self->focus);
	sm_filter_free(&self->filter);
	sm_vec_free(&self->main_samples);
	sm_profile_free(self->profile);
}

static void free_reading(struct sm_reading *reading)
{
	sm_tally_free(&reading->tally);
	sm_events_free(&reading->scene.events);
	sm_machine_free(&reading->scene.machine);
	sm_scanner_free(&reading->scanner);
}

static struct sm_error *start(struct conversion *self, const struct sm_convert_opts *given)
{
	struct sm_convert_opts *opts = &self->opts;
	SM_TRY(sm_copy_options("sm_convert_opts", given, sizeof(*opts), opts));
	SM_TRY(sm_copy_options("sm_callbacks", opts->callbacks, sizeof(self->callbacks),
			       &self->callbacks));
	opts->callbacks = &self->callbacks;
	opts->threads = sm_thread_count(opts->threads);
	if ((unsigned)opts->symbols > SM_SYMBOLS_NONE)
		return sm_error_usage("%d is not a level of symbols", opts->symbols);

	SM_TRY(sm_profile_new(&self->profile));
	SM_TRY(sm_filter_init(opts, self->profile, &self->filter));
	SM_TRY(sm_focus_init(opts->focus, opts->ignore, &self->focus));
	SM_TRY(sm_labeller_init(opts, self->profile, &self->labeller));
	SM_TRY(sm_proguard_load(&self->recorded.proguard, opts->proguard_mappings));
	self->binaries.search = &self->search;
	self->modules =
		(struct sm_modules){ .profile = self->profile, .binaries = &self->binaries };
	return sm_search_init(opts, &self->search);
}

static bool needs_time_order(const struct conversion *self, const struct sm_recording *recording)
{
	if (self->driver != SM_DRIVER_BEST)
		return self->driver == SM_DRIVER_ORDERED;
	if (sm_off_cpu_applies(&recording->events))
		return true;
	/* Samples that carry their time make a time line. */
	if (self->labeller.wanted >> SM_LABEL_TIMESTAMP & 1)
		return true;
	/* Counter readings are in order in the file, unless its buffers were written backwards. */
	sm_for_each(event, &recording->events)
		if (event->fields & SM_SAMPLE_READ && sm_event_has(event, SM_ATTR_WRITE_BACKWARD))
			return true;
	return false;
}

static struct sm_error *read_stream(struct conversion *self, struct sm_stream *stream)
{
	SM_GUARD(free_reading)
	struct sm_reading reading = {
		.opts = &self->opts,
		.scanner = sm_scanner_new(stream, &self->callbacks),
		.scene = { .filter = &self->filter,
			   .unwinding.modules = &self->modules,
			   .location_lock = PTHREAD_MUTEX_INITIALIZER },
		.tally = { .opts = &self->opts,
			   .scene = &reading.scene,
			   .labeller = &self->labeller,
			   .main_samples = &self->main_samples },
	};
	SM_TRY(sm_machine_init(self->profile, &stream->recording, &sm_perf_rules,
			       &reading.scene.machine));
	if (self->opts.symbols != SM_SYMBOLS_NONE)
		reading.scene.machine.jit.callbacks = &self->callbacks;
	reading.scene.machine.jit.symfs = self->opts.symfs;
	SM_TRY(sm_scanner_step(&reading.scanner)); /* in pipe mode, the events come as records */
	SM_TRY(sm_reading_catch_up(&reading));
	SM_TRY(needs_time_order(self, &stream->recording) ? sm_drive_ordered(&reading)
							  : sm_drive_summing(&reading));

	SM_TRY(sm_reading_catch_up(&reading));
	SM_TRY(sm_machine_finish(&reading.scene.machine));
	SM_TRY(sm_tally_finish(&reading.tally));
	sm_health_add(&self->health, &reading.tally.health);
	return sm_health_report(&reading.tally.health, &reading.scanner,
				reading.scene.machine.incomplete_processes);
}

/* Takes `source` over. */
static struct sm_error *read_trace(struct conversion *self, struct sm_source *source)
{
	struct sm_trace_import import = { .opts = &self->opts,
					  .profile = self->profile,
					  .filter = &self->filter,
					  .labeller = &self->labeller,
					  .search = &self->search };
	struct sm_error *err = sm_import_trace(&import, source);
	self->lost_from_traces += import.lost_samples;
	self->had_traces = true;
	sm_source_close(source);
	return err;
}

static struct sm_error *read_input(struct conversion *self, const void *given)
{
	struct sm_input input;
	SM_GUARD(sm_stream_close_at) struct sm_stream *stream = NULL;
	SM_TRY(sm_copy_options("sm_input", given, sizeof(input), &input));
	struct sm_source *trace = NULL;
	SM_TRY(sm_open_stream_or_trace(&input, &self->callbacks, &trace, &stream));
	if (trace)
		return read_trace(self, trace);
	SM_TRY(sm_refuse_trace_options(&self->opts, stream->recording.name));
	SM_TRY(read_stream(self, stream));
	return sm_recorded_names_add(&self->recorded, (uint32_t)self->profile->origins.count - 1,
				     sm_take(stream->recording.simpleperf));
}

/* The profile is about the program that ran the most; about the kernel only if none did. */
static uint32_t busiest_program(const struct conversion *self)
{
	uint32_t best = 0;
	uint64_t best_score = 0;
	for (uint32_t id = 1; id < self->main_samples.count; id++) {
		uint64_t samples = self->main_samples.items[id];
		uint64_t score =
			samples && sm_file_of(self->profile, id)->key.kind == SM_FILE_KERNEL
				? 1
				: 2 * samples;
		if (score > best_score) {
			best = id;
			best_score = score;
		}
	}
	return best;
}

static struct sm_error *finish(struct conversion *self)
{
	bool had_samples = self->profile->samples.count;
	self->profile->main_mapping = busiest_program(self);
	if (had_samples)
		SM_TRY(sm_labeller_report(&self->labeller, &self->callbacks));
	sm_modules_free(&self->modules);
	SM_TRY(sm_symbolize(self->profile, &self->binaries, &self->recorded, &self->opts));
	SM_TRY(sm_simplify_art_stacks(&self->recorded, self->opts.show_art_frames, &self->profile));
	SM_TRY(sm_focus_apply(&self->focus, &self->profile));
	if ((had_samples || self->had_traces) && !self->profile->samples.count)
		SM_TRY(sm_warn(&self->callbacks, "no sample passes the filters"));
	/* Sealing counts the rest from the stacks, which do not keep these reasons. */
	memcpy(self->profile->stats, self->health.truncated, sizeof(self->profile->stats));
	self->profile->stats[SM_STAT_LOST_SAMPLES] = self->lost_from_traces;
	return sm_profile_seal(self->profile);
}

struct sm_error *sm_convert_with(enum sm_driver driver, const struct sm_input *inputs, size_t count,
				 const struct sm_convert_opts *opts, struct sm_profile **ret)
{
	SM_GUARD(free_conversion) struct conversion self = { .driver = driver };
	if (!count)
		return sm_error_usage("there is no input");
	SM_TRY(start(&self, opts));
	/* The array's stride is the size that the caller was built with. */
	for (size_t i = 0; i < count; i++)
		SM_TRY(read_input(&self, (const char *)inputs + i * inputs->size));
	SM_TRY(finish(&self));
	*ret = sm_take(self.profile);
	return NULL;
}

struct sm_error *sm_convert(const struct sm_input *inputs, size_t count,
			    const struct sm_convert_opts *opts, struct sm_profile **ret)
{
	return sm_convert_with(SM_DRIVER_BEST, inputs, count, opts, ret);
}
