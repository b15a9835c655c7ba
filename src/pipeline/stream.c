/*
 * The stream of resolved events. Names are found in batches, so when they are wanted a silent pass
 * goes first. Both passes number the files alike, and so the second can look its locations up.
 */
#include "base/options.h"
#include "pipeline/intake/open.h"
#include "pipeline/perf/replay.h"
#include "profile/frames.h"
#include <stackmill/stream.h>

/* Calls a handler, if there is one. */
#define TELL(self, handler, ...)                                                          \
	((self)->opts.handler && !(self)->opts.handler((self)->opts.context, __VA_ARGS__) \
		 ? sm_error_cancelled()                                                   \
		 : NULL)

struct streamer {
	struct sm_stream_opts opts;
	struct sm_pass pass;
	const struct sm_profile *named; /* of the first pass, or NULL */
	struct sm_frames frames;
	SM_VEC(struct sm_stream_branch) branches;
	SM_VEC(const struct sm_stream_branch *) branch_list;
	struct sm_stream_counts counts;
	uint64_t repeated_losses;
};

static void free_streamer(struct streamer *self)
{
	sm_frames_free(&self->frames);
	sm_vec_free(&self->branches);
	sm_vec_free(&self->branch_list);
	sm_pass_free(&self->pass);
}

static struct sm_error *frame_of(struct streamer *self, uint32_t location,
				 const struct sm_frame **ret)
{
	const struct sm_profile *profile = self->pass.draft.profile;
	if (!self->named)
		return sm_frames_get(&self->frames, profile, location, ret);
	const struct sm_location *same =
		sm_table_find(&self->named->locations, &profile->locations.items[location].key);
	return same ? sm_frames_get(&self->frames, self->named,
				    sm_table_id(&self->named->locations, same), ret)
		    : sm_error_bad_data(self->pass.reader->recording.name, SM_NO_OFFSET,
					"the file changed while it was being read");
}

static struct sm_stream_mapping mapping_at(const struct streamer *self, uint32_t id, uint64_t start)
{
	const struct sm_profile *profile = self->named && id < self->named->mappings.count
						   ? self->named
						   : self->pass.draft.profile;
	const struct sm_mapping *mapping = &profile->mappings.items[id];
	const struct sm_file_key *file = &sm_file_of(profile, id)->key;
	return (struct sm_stream_mapping){ start, start + mapping->key.length, mapping->offset,
					   sm_string_of(profile, file->path),
					   sm_string_of(profile, file->build_id) };
}

static struct sm_error *branch_end(struct streamer *self, const struct sm_view *view,
				   uint64_t address, const struct sm_frame **ret)
{
	struct sm_locator *locator = &self->pass.replay.resolver->locator;
	uint32_t location = sm_locate(locator, view->user, address);
	location = location ? location : sm_locate(locator, view->kernel, address);
	SM_TRY(sm_take(locator->error));
	return frame_of(self, location, ret);
}

static struct sm_error *gather_branches(struct streamer *self, const struct sm_view *view,
					struct sm_words words)
{
	self->branches.count = self->branch_list.count = 0;
	for (size_t i = 0; i < words.count; i += SM_BRANCH_WORDS) {
		struct sm_branch_flags flags =
			sm_branch_flags_of(sm_word(words, i + 2), words.swap);
		struct sm_stream_branch branch = { NULL,
						   NULL,
						   flags.mispredicted,
						   flags.predicted,
						   flags.in_transaction,
						   flags.aborted,
						   flags.cycles };
		if (!sm_word(words, i) && !sm_word(words, i + 1))
			continue; /* an unused entry */
		SM_TRY(branch_end(self, view, sm_word(words, i), &branch.from));
		SM_TRY(branch_end(self, view, sm_word(words, i + 1), &branch.to));
		SM_TRY_ALLOC(sm_vec_push(&self->branches, branch));
	}
	sm_for_each(branch, &self->branches)
		SM_TRY_ALLOC(sm_vec_push(&self->branch_list, branch));
	return NULL;
}

static struct sm_error *tell_sample(struct streamer *self, const struct sm_resolved *item)
{
	const struct sm_replay *replay = &self->pass.replay;
	const struct sm_profile *profile = self->pass.draft.profile;
	struct sm_view view = sm_shared_view(&self->pass.reading.shared, &item->id, replay->when);
	struct sm_perf_sample sample;
	SM_TRY(sm_decode_sample(item->id.event, &item->record, &sample));
	SM_TRY(gather_branches(self, &view, sample.branches));
	self->frames.stack.count = 0;
	SM_TRY_ALLOC(sm_vec_extend(&self->frames.stack, item->depth));
	for (size_t i = 0; i < item->depth; i++)
		SM_TRY(frame_of(self, replay->batch.frames.items[item->first_frame + i],
				&self->frames.stack.items[i]));

	const struct sm_extent *extent = sm_view_find(&view, sample.mode, sample.ip);
	struct sm_stream_mapping own = { 0 },
				 main = mapping_at(self, view.main_mapping, view.main_start);
	if (extent)
		own = mapping_at(self, extent->mapping,
				 extent->start -
					 (extent->position -
					  profile->mappings.items[extent->mapping].key.position));
	bool has_thread = item->id.fields & SM_SAMPLE_TID;
	struct sm_stream_sample told = {
		.time = item->id.time,
		.pid = has_thread ? item->id.pid : SM_NOT_RECORDED,
		.tid = has_thread ? item->id.tid : SM_NOT_RECORDED,
		.cpu = item->id.fields & SM_SAMPLE_CPU ? item->id.cpu : SM_NOT_RECORDED,
		.thread_name = sm_string_of(profile, view.thread_name),
		.process_name = sm_string_of(profile, view.process_name),
		.address = sample.ip,
		.mapping = extent ? &own : NULL,
		.main_mapping = view.main_mapping ? &main : NULL,
		.frames = self->frames.stack.items,
		.frame_count = item->depth,
		.branches = self->branch_list.items,
		.branch_count = self->branch_list.count,
	};
	sm_for_each(share, &self->pass.reading.tally.shares) {
		told.event = sm_string_of(profile, profile->measures.items[share->measure].name);
		told.weight = share->weight;
		self->counts.samples++;
		self->counts.mapped_samples += extent != NULL;
		SM_TRY(TELL(self, sample, &told));
	}
	return NULL;
}

static struct sm_error *tell_loss(struct streamer *self, uint64_t time, uint64_t count)
{
	self->counts.lost_samples += count;
	return TELL(self, loss, &(struct sm_stream_loss){ time, count });
}

static struct sm_error *tell_resolved(struct streamer *self)
{
	struct sm_replay *replay = &self->pass.replay;
	struct sm_reading *reading = &self->pass.reading;
	const struct sm_filter *filter = reading->shared.filter;
	SM_TRY(sm_replay_resolve(replay));
	sm_health_add(&reading->tally.health, &replay->batch.health);
	sm_for_each(item, &replay->batch) {
		if (item->kind == SM_RESOLVED_SAMPLE || item->kind == SM_RESOLVED_REJECTED)
			SM_TRY(sm_tally_find_shares(&reading->tally, item));
		if (item->kind == SM_RESOLVED_SAMPLE)
			SM_TRY(tell_sample(self, item));
		if (item->kind != SM_RESOLVED_LOST ||
		    !sm_id_passes(filter, &item->id, item->thread_name))
			continue;
		if (item->record.type == SM_RECORD_LOST ||
		    sm_loss_records_are_separate(&self->pass.reader->recording))
			SM_TRY(tell_loss(self, item->id.time, item->amount));
		else
			self->repeated_losses += item->amount;
	}
	return NULL;
}

static struct sm_error *tell_change(struct streamer *self)
{
	const struct sm_record *record = &self->pass.replay.record;
	const struct sm_machine *machine = &self->pass.reading.shared.machine;
	uint64_t time = sm_record_time(&self->pass.reader->recording.events, record);
	if (record->type == SM_RECORD_COMM) {
		struct sm_comm comm;
		SM_TRY(sm_decode_comm(record, &comm));
		SM_AUTO_FREE char *name = strndup(comm.name.chars, comm.name.length);
		SM_TRY_ALLOC(name);
		self->counts.comms++;
		return TELL(self, comm,
			    &(struct sm_stream_comm){ time, comm.pid, comm.tid, name,
						      record->misc & SM_MISC_COMM_EXEC });
	}
	if (!self->pass.replay.placed_mapping)
		return NULL;
	struct sm_stream_mapping mapping =
		mapping_at(self, machine->latest.mapping, machine->latest.start);
	struct sm_mmap mmap = { .pid = SM_NOT_RECORDED };
	if (!sm_kind_is_kernel(sm_file_of(machine->profile, machine->latest.mapping)->key.kind))
		SM_TRY(sm_decode_mmap(record, &mmap));
	self->counts.mmaps++;
	return TELL(self, mmap, &(struct sm_stream_mmap){ time, mmap.pid, &mapping });
}

static struct sm_error *run(struct streamer *self)
{
	struct sm_pass *pass = &self->pass;
	SM_TRY(sm_pass_start(pass, true));
	for (;;) {
		SM_TRY(sm_replay_next(&pass->replay));
		if (!pass->replay.record.data)
			break;
		SM_TRY(sm_record_is_change(pass->replay.record.type) ? tell_change(self)
								     : tell_resolved(self));
	}
	if (self->repeated_losses > self->counts.lost_samples)
		SM_TRY(tell_loss(self, 0, self->repeated_losses - self->counts.lost_samples));
	self->counts.unknown_event_samples = pass->reading.tally.health.of_unknown_event;
	SM_TRY(sm_reading_finish(&pass->reading));
	return sm_health_warn(&pass->reading.tally.health, &pass->reading.scanner,
			      pass->reading.shared.machine.incomplete_processes);
}

static struct sm_error *find_names(const struct sm_setup *setup,
				   const struct sm_rereadable *recording, struct streamer *first)
{
	struct sm_draft *draft = &first->pass.draft;
	SM_TRY(sm_pass_init(setup, true, &first->pass));
	SM_TRY(sm_proguard_load(&draft->recorded.proguard, setup->opts.proguard_mappings));
	SM_TRY(sm_rereadable_open(recording, &first->pass.callbacks, &first->pass.reader));
	SM_TRY(run(first));
	draft->opts.callbacks = &setup->callbacks;
	return sm_draft_name(draft);
}

struct sm_error *sm_stream_recording(const struct sm_input *input,
				     const struct sm_stream_opts *given,
				     struct sm_stream_counts *ret)
{
	SM_GUARD(sm_setup_free) struct sm_setup setup = { 0 };
	SM_GUARD(sm_rereadable_free) struct sm_rereadable recording = { 0 };
	SM_GUARD(free_streamer) struct streamer first = { 0 }, self = { 0 };
	SM_TRY(sm_copy_options("sm_stream_opts", given, sizeof(self.opts), &self.opts));
	SM_TRY(sm_check_result("sm_stream_counts", ret));
	SM_TRY(sm_setup_init(self.opts.reading, &setup));
	if (setup.opts.focus || setup.opts.ignore)
		return sm_error_usage(
			"a stream has no focus or ignore; its handler can look at the names");
	if (sm_shape_changes_stacks(&setup.shape))
		return sm_error_usage("a stream has its stacks as they were recorded");
	SM_TRY(sm_pass_init(&setup, false, &self.pass));
	if (self.opts.names) {
		SM_TRY(sm_rereadable_init(input, &recording));
		SM_TRY(find_names(&setup, &recording, &first));
		self.named = first.pass.draft.profile;
		SM_TRY(sm_rereadable_open(&recording, &self.pass.callbacks, &self.pass.reader));
	} else {
		self.pass.draft.opts.symbols = SM_SYMBOLS_NONE;
		SM_TRY(sm_open_recording(input, &self.pass.callbacks, &self.pass.reader));
	}
	SM_TRY(run(&self));
	sm_give_result(&self.counts, sizeof(self.counts), ret);
	return NULL;
}
