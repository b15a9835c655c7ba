/* Each interval of a live session goes the way of any recording: to a profile, or a rewrite. */
#include "base/options.h"
#include "input/live/reader.h"
#include "pipeline/intake/intake.h"
#include "pipeline/rewrite/rewrite.h"

struct sm_recorder {
	struct sm_setup setup;
	struct sm_session session;
	bool has_session, has_failed;
};

void sm_recorder_free(struct sm_recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->has_session)
		sm_session_free(&recorder->session);
	sm_setup_free(&recorder->setup);
	free(recorder);
}

static void free_recorder_at(struct sm_recorder **recorder)
{
	sm_recorder_free(*recorder);
}

static struct sm_error *start_draft(const struct sm_setup *setup, struct sm_draft *ret)
{
	SM_TRY(sm_draft_init(setup, ret));
	return sm_proguard_load(&ret->recorded.proguard, setup->opts.proguard_mappings);
}

/* A wrong option must show before the command has run. */
static struct sm_error *check_reading_options(const struct sm_setup *setup)
{
	SM_GUARD(sm_draft_free) struct sm_draft draft = { 0 };
	return start_draft(setup, &draft);
}

struct sm_error *sm_recorder_start(const struct sm_recorder_opts *given, struct sm_recorder **ret)
{
	struct sm_recorder_opts opts;
	SM_TRY(sm_copy_options("sm_recorder_opts", given, sizeof(opts), &opts));
	SM_GUARD(free_recorder_at) struct sm_recorder *self = calloc(1, sizeof(*self));
	SM_TRY_ALLOC(self);
	SM_TRY(sm_setup_init(opts.reading, &self->setup));
	SM_TRY(check_reading_options(&self->setup));
	self->setup.search.held = &self->session.held;
	self->has_session = true;
	SM_TRY(sm_session_start(&opts, &self->setup.callbacks, &self->session));
	*ret = sm_take(self);
	return NULL;
}

uint32_t sm_recorder_pid(const struct sm_recorder *recorder)
{
	return (uint32_t)recorder->session.command.pid;
}

bool sm_recorder_is_done(const struct sm_recorder *recorder)
{
	return recorder->session.is_done || recorder->has_failed;
}

void sm_recorder_stop(struct sm_recorder *recorder)
{
	sm_pump_stop_after(&recorder->session.pump, 1);
}

static struct sm_error *open_interval(struct sm_recorder *recorder, bool keeps_jitdumps,
				      struct sm_record_reader **ret)
{
	return sm_recorder_is_done(recorder)
		       ? sm_error_usage("the recording has ended")
		       : sm_live_open(&recorder->session, keeps_jitdumps, ret);
}

/* An interval that was left halfway cannot be taken up again. */
static struct sm_error *end_on_failure(struct sm_recorder *recorder, struct sm_error *err)
{
	if (err) {
		recorder->has_failed = true;
		sm_recorder_stop(recorder);
	}
	return err;
}

/* Unwinding has mapped the binaries, so one that was overwritten since now has other contents. */
static void search_again(struct sm_draft *draft)
{
	sm_unwind_tables_free(&draft->unwind_tables);
	sm_for_each(entry, &draft->binaries.entries) {
		sm_binary_close(entry->binary);
		entry->binary->searched = false;
	}
}

static struct sm_error *read_interval(struct sm_recorder *recorder, struct sm_profile **ret)
{
	SM_GUARD(sm_draft_free) struct sm_draft draft = { 0 };
	SM_GUARD(sm_opened_close) struct sm_opened input = { 0 };
	SM_TRY(start_draft(&recorder->setup, &draft));
	SM_TRY(open_interval(recorder, false, &input.reader));
	/* One thread keeps up, holds the fewest samples, and leaves the cores to the program. */
	SM_TRY(sm_take_in(&draft, &input, SM_DRIVER_ORDERED));
	if (sm_held_files_changed(&recorder->session.held))
		search_again(&draft);
	return sm_draft_finish(&draft, ret);
}

struct sm_error *sm_recorder_read(struct sm_recorder *recorder, struct sm_profile **ret)
{
	return end_on_failure(recorder, read_interval(recorder, ret));
}

static struct sm_error *write_interval(struct sm_recorder *recorder, const char *path, int fd,
				       struct sm_rewrite_counts *ret)
{
	struct sm_record_reader *reader;
	SM_TRY(open_interval(recorder, true, &reader));
	return sm_rewrite_live(reader, &recorder->setup, path, fd, ret);
}

struct sm_error *sm_recorder_write(struct sm_recorder *recorder, const char *path, int fd,
				   struct sm_rewrite_counts *ret)
{
	SM_TRY(sm_check_result("sm_rewrite_counts", ret));
	return end_on_failure(recorder, write_interval(recorder, path, fd, ret));
}
