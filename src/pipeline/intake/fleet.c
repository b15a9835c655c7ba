#include "pipeline/intake/fleet.h"

#include "base/callbacks.h"
#include "base/log.h"
#include "base/options.h"
#include "base/parallel.h"
#include "pipeline/intake/intake.h"
#include "profile/merge.h"
#include <stdatomic.h>

struct member {
	struct fleet *fleet;
	struct sm_input input;
	struct sm_draft draft;
	struct sm_log log;
	struct sm_error *error;
	bool is_on_calling_thread;
};

struct fleet {
	struct sm_draft *total;
	const struct sm_input *inputs;
	size_t count;
	enum sm_driver driver;
	unsigned threads;
	struct member *members; /* by slot */
	struct sm_unwind_cache unwind_tables;
	struct sm_merger merger;

	/* Only the calling thread may use the caller's callbacks, so it passes the others' news on.
	 */
	pthread_mutex_t lock; /* guards `news` */
	struct sm_log news;
	atomic_size_t done;
	atomic_bool is_cancelled;
};

static void clear_member(struct member *member)
{
	sm_draft_free(&member->draft);
	sm_log_free(&member->log);
	sm_error_free(sm_take(member->error));
}

static void free_fleet(struct fleet *self)
{
	for (unsigned i = 0; self->members && i < sm_slot_count(self->threads); i++)
		clear_member(&self->members[i]);
	free(self->members);
	sm_unwind_cache_free(&self->unwind_tables);
	sm_merger_free(&self->merger);
	sm_log_free(&self->news);
}

static void pass_news_on(struct fleet *self)
{
	const struct sm_callbacks *callbacks = self->total->opts.callbacks;
	pthread_mutex_lock(&self->lock);
	struct sm_log news = self->news;
	self->news = (struct sm_log){ 0 };
	pthread_mutex_unlock(&self->lock);
	sm_for_each(line, &news.lines)
		if (callbacks->warning)
			callbacks->warning(callbacks->context, *line);
	sm_log_free(&news);
	if (callbacks->progress && !self->is_cancelled &&
	    !callbacks->progress(callbacks->context, SM_STAGE_READING, self->done, self->count))
		self->is_cancelled = true;
}

static void note_warning(void *context, const char *message)
{
	sm_log_add(&((struct member *)context)->log, message);
}

static bool note_progress(void *context, enum sm_stage stage, uint64_t done, uint64_t total)
{
	struct member *member = context;
	(void)stage, (void)done, (void)total;
	if (member->is_on_calling_thread)
		pass_news_on(member->fleet);
	return !member->fleet->is_cancelled;
}

static struct sm_error *check_labels(const char *const *labels)
{
	for (; labels && *labels; labels++)
		if (**labels == '=' || !strchr(*labels, '='))
			return sm_error_usage("the label '%s' is not KEY=VALUE", *labels);
	return NULL;
}

static struct sm_error *read_member(void *context, struct sm_work work)
{
	struct fleet *self = context;
	struct member *member = &self->members[work.slot];
	struct sm_draft *draft = &member->draft;
	struct sm_callbacks callbacks = { sizeof(callbacks), member, note_warning, note_progress };
	member->fleet = self;
	member->is_on_calling_thread = work.worker == 0;
	/* The array's stride is the size that the caller was built with. */
	SM_TRY(sm_copy_options("sm_input",
			       (const char *)self->inputs + work.index * self->inputs->size,
			       sizeof(member->input), &member->input));
	member->input.size = sizeof(member->input);
	SM_TRY(check_labels(member->input.labels));
	SM_TRY(sm_progress(&callbacks, SM_STAGE_READING, 0, 0));

	SM_TRY(sm_draft_init(self->total->setup, draft));
	draft->opts.callbacks = &callbacks;
	draft->opts.threads /= self->threads;
	draft->builder.is_one_of_many = self->count > 1;
	draft->unwind_tables.cache = &self->unwind_tables;
	member->error = sm_take_in_input(draft, &member->input, self->driver);
	SM_TRY_ALLOC(!member->log.failed);
	return NULL;
}

static const char *name_of(const struct member *member)
{
	return member->input.path ? member->input.path : "an input";
}

static struct sm_error *add_member(struct fleet *self, struct member *member)
{
	struct sm_draft *total = self->total, *draft = &member->draft;
	uint32_t origin = (uint32_t)total->profile->origins.count;
	struct sm_simpleperf *own_names =
		draft->recorded.origins.count ? sm_take(draft->recorded.origins.items[0].simpleperf)
					      : NULL;
	SM_TRY(sm_recorded_names_add(&total->recorded, origin, own_names));
	total->had_samples |= draft->had_samples;
	total->builder.labeller.given |= draft->builder.labeller.given;
	return sm_merger_add(&self->merger, draft->profile, name_of(member), member->input.labels,
			     !own_names);
}

static struct sm_error *skip_member(struct fleet *self, struct member *member)
{
	struct sm_profile *profile = self->total->profile;
	enum sm_error_code code = sm_error_code(member->error);
	if (!self->total->opts.keep_going || code == SM_ERROR_NO_MEMORY || code == SM_ERROR_USAGE ||
	    code == SM_ERROR_CANCELLED)
		return sm_take(member->error);
	sm_string comment;
	SM_TRY(sm_intern_format(profile, &comment, "skipped-input:%s",
				sm_error_message(member->error)));
	SM_TRY(sm_profile_add_comment(profile, comment));
	profile->stats[SM_STAT_SKIPPED_INPUTS]++;
	return sm_warn(&(struct sm_callbacks){ .context = member, .warning = note_warning },
		       "%s; it was skipped", sm_error_message(member->error));
}

static struct sm_error *commit_member(void *context, struct sm_work work)
{
	struct fleet *self = context;
	struct member *member = &self->members[work.slot];
	if (!member->error)
		member->error =
			sm_merger_check(&self->merger, member->draft.profile, name_of(member));
	SM_TRY(member->error ? skip_member(self, member) : add_member(self, member));

	pthread_mutex_lock(&self->lock);
	sm_for_each(line, &member->log.lines)
		sm_log_add(&self->news, *line);
	bool failed = self->news.failed || member->log.failed;
	pthread_mutex_unlock(&self->lock);
	clear_member(member);
	self->done++;
	return failed ? sm_error_no_memory() : NULL;
}

struct sm_error *sm_read_fleet(struct sm_draft *total, const struct sm_input *inputs, size_t count,
			       enum sm_driver driver)
{
	SM_GUARD(free_fleet)
	struct fleet self = { total,
			      inputs,
			      count,
			      driver,
			      (unsigned)SM_MIN(total->opts.threads, count),
			      .unwind_tables.lock = PTHREAD_MUTEX_INITIALIZER,
			      .merger.total = total->profile,
			      .lock = PTHREAD_MUTEX_INITIALIZER };
	SM_TRY_ALLOC(self.members =
			     sm_new_array(sm_slot_count(self.threads), sizeof(*self.members)));
	struct sm_error *err = sm_parallel(
		self.threads, &(struct sm_job){ count, &self, read_member, commit_member });
	pass_news_on(&self);
	SM_TRY(err);
	if (self.is_cancelled)
		return sm_error_cancelled();
	if (!self.merger.inputs)
		return sm_error_bad_data(NULL, SM_NO_OFFSET, "no input could be read");
	return sm_merger_finish(&self.merger);
}
