/* From perf records to the events of a PerfDataProto. */
#include "base/text.h"
#include "output/perf_proto/builder.h"
#include "record/sample.h"

/* Sets a field if the sample has it. */
#define SET_IF(present, message, field, value) \
	((message)->has_##field = (present) != 0, (message)->field = (value))

/* Samples and the other records name these fields alike. */
#define SET_ID(message, given)                                                                  \
	(SET_IF((given)->fields & SM_SAMPLE_TID, message, pid, (given)->pid),                   \
	 SET_IF((given)->fields & SM_SAMPLE_TID, message, tid, (given)->tid),                   \
	 SET_IF((given)->fields & SM_SAMPLE_TIME, message, time, (given)->time),                \
	 SET_IF((given)->fields & (SM_SAMPLE_ID | SM_SAMPLE_IDENTIFIER), message, id,           \
		(given)->event_id),                                                             \
	 SET_IF((given)->fields & SM_SAMPLE_STREAM_ID, message, stream_id, (given)->stream_id), \
	 SET_IF((given)->fields & SM_SAMPLE_CPU, message, cpu, (given)->cpu))

struct maker {
	struct sm_proto_builder *builder;
	const struct sm_record *record;
	Sm__Quipper__SampleInfo *info;
	Sm__Quipper__Event *event;
};

static struct sm_error *set_branches(struct maker *self, struct sm_words branches,
				     Sm__Quipper__Sample *message)
{
	message->n_branch = branches.count / SM_BRANCH_WORDS;
	SM_TRY_ALLOC(message->branch = sm_proto_new_list(
			     self->builder, &sm__quipper__branch__descriptor, message->n_branch));
	for (size_t i = 0; i < message->n_branch; i++) {
		Sm__Quipper__Branch *branch = message->branch[i];
		struct sm_branch_flags flags = sm_branch_flags_of(
			sm_word(branches, i * SM_BRANCH_WORDS + 2), branches.swap);
		SM_SET(branch, from, sm_word(branches, i * SM_BRANCH_WORDS));
		SM_SET(branch, to, sm_word(branches, i * SM_BRANCH_WORDS + 1));
		SET_IF(flags.mispredicted, branch, mispredicted, true);
		SET_IF(flags.predicted, branch, predicted, true);
		SET_IF(flags.in_transaction, branch, in_transaction, true);
		SET_IF(flags.aborted, branch, aborted, true);
		SET_IF(flags.cycles, branch, cycles, flags.cycles);
	}
	return NULL;
}

static struct sm_error *set_reading(struct maker *self, const struct sm_perf_sample *sample,
				    struct sm_words words, Sm__Quipper__Sample *message)
{
	uint64_t fields = sample->id.event->read_fields;
	Sm__Quipper__Reading *reading = message->reading =
		sm_proto_new(self->builder, &sm__quipper__reading__descriptor);
	SM_TRY_ALLOC(reading);
	size_t next = 1; /* after the group's size, or the one value */
	if (fields & SM_READ_TIME_ENABLED)
		SM_SET(reading, time_enabled, sm_word(words, next++));
	if (fields & SM_READ_TIME_RUNNING)
		SM_SET(reading, time_running, sm_word(words, next));
	reading->n_counter = fields & SM_READ_GROUP ? sm_word(words, 0) : 1;
	SM_TRY_ALLOC(reading->counter = sm_proto_new_list(
			     self->builder, &sm__quipper__counter__descriptor, reading->n_counter));
	for (size_t i = 0; i < reading->n_counter; i++) {
		struct sm_counter counter = sm_sample_counter(sample, i);
		SM_SET(reading->counter[i], value, counter.value);
		SET_IF(fields & SM_READ_ID, reading->counter[i], id, counter.id);
	}
	return NULL;
}

static struct sm_error *make_sample(struct maker *self, const struct sm_event *event)
{
	struct sm_perf_sample sample;
	struct sm_sample_rest rest;
	SM_TRY(sm_decode_whole_sample(event, self->record, &sample, &rest));
	Sm__Quipper__Sample *message = self->event->sample =
		sm_proto_new(self->builder, &sm__quipper__sample__descriptor);
	SM_TRY_ALLOC(message);
	uint64_t fields = event->fields;
	SET_ID(message, &sample.id);
	SET_IF(fields & SM_SAMPLE_IP, message, ip, sample.ip);
	SET_IF(fields & SM_SAMPLE_ADDR, message, addr, sample.data_address);
	SET_IF(fields & SM_SAMPLE_PERIOD, message, period, sample.period);
	SET_IF(fields & SM_SAMPLE_WEIGHT, message, weight, sample.weight);
	SET_IF(fields & SM_SAMPLE_DATA_SRC, message, data_src, sample.data_source);
	SET_IF(fields & SM_SAMPLE_TRANSACTION, message, transaction, rest.transaction);
	SET_IF(fields & SM_SAMPLE_PHYS_ADDR, message, physical_addr, rest.physical_address);
	SET_IF(fields & SM_SAMPLE_CGROUP, message, cgroup, sample.cgroup);
	SET_IF(fields & SM_SAMPLE_DATA_PAGE_SIZE, message, data_page_size, sample.data_page_size);
	SET_IF(fields & SM_SAMPLE_CODE_PAGE_SIZE, message, code_page_size, sample.code_page_size);
	SET_IF(rest.branch_index, message, branch_hw_index, rest.branch_index);

	message->n_callchain = sample.chain.count;
	SM_TRY_ALLOC(message->callchain = sm_arena_alloc(&self->builder->arena,
							 sample.chain.count * sizeof(uint64_t)));
	for (size_t i = 0; i < sample.chain.count; i++)
		message->callchain[i] = sm_word(sample.chain, i);
	if (fields & SM_SAMPLE_WEIGHT_STRUCT) {
		SM_TRY_ALLOC(message->weights = sm_proto_new(self->builder,
							     &sm__quipper__weights__descriptor));
		SM_SET(message->weights, first, (uint32_t)sample.weight);
		SM_SET(message->weights, second, (uint16_t)(sample.weight >> 32));
		SM_SET(message->weights, third, (uint16_t)(sample.weight >> 48));
	}
	if (fields & SM_SAMPLE_READ)
		SM_TRY(set_reading(self, &sample, rest.reading, message));
	return set_branches(self, sample.branches, message);
}

static struct sm_error *set_mmap(struct maker *self, const struct sm_mmap *mmap)
{
	Sm__Quipper__Mmap *message = self->event->mmap =
		sm_proto_new(self->builder, &sm__quipper__mmap__descriptor);
	SM_TRY_ALLOC(message);
	bool is_long = self->record->type == SM_RECORD_MMAP2,
	     has_inode = is_long && !mmap->build_id.size;
	message->info = self->info;
	SM_SET(message, pid, mmap->pid);
	SM_SET(message, tid, mmap->tid);
	SM_SET(message, start, mmap->start);
	SM_SET(message, len, mmap->length);
	SM_SET(message, pgoff, mmap->offset);
	SM_SET_NAME(self->builder, message, filename, mmap->path);
	SET_IF(has_inode, message, maj, (uint32_t)(mmap->device >> 32));
	SET_IF(has_inode, message, min, (uint32_t)mmap->device);
	SET_IF(has_inode, message, ino, mmap->inode);
	SET_IF(has_inode, message, ino_generation, mmap->inode_generation);
	SET_IF(is_long, message, prot, mmap->protection);
	SET_IF(is_long, message, flags, mmap->flags);
	if (!mmap->build_id.size)
		return NULL;
	SM_TRY_ALLOC(message->build_id =
			     sm_arena_alloc(&self->builder->arena, 2 * SM_BUILD_ID_SIZE + 1));
	sm_to_hex(mmap->build_id.bytes, mmap->build_id.size, message->build_id);
	return NULL;
}

static struct sm_error *make_mmap(struct maker *self)
{
	struct sm_mmap mmap;
	SM_TRY(sm_decode_mmap(self->record, &mmap));
	return set_mmap(self, &mmap);
}

/* As a mapping that is named after it, which every version of quipper understands. */
static struct sm_error *make_ksymbol(struct maker *self)
{
	struct sm_ksymbol symbol;
	SM_TRY(sm_decode_ksymbol(self->record, &symbol));
	if (symbol.removed) {
		self->event = NULL;
		return NULL;
	}
	self->event->header->type = SM_RECORD_MMAP;
	self->event->header->misc = SM_MODE_KERNEL;
	return set_mmap(self, &(struct sm_mmap){ SM_KERNEL_PID, 0, symbol.address, symbol.length,
						 .path = symbol.name });
}

static struct sm_error *make_comm(struct maker *self)
{
	struct sm_comm comm;
	SM_TRY(sm_decode_comm(self->record, &comm));
	Sm__Quipper__Comm *message = self->event->comm =
		sm_proto_new(self->builder, &sm__quipper__comm__descriptor);
	SM_TRY_ALLOC(message);
	message->info = self->info;
	SM_SET(message, pid, comm.pid);
	SM_SET(message, tid, comm.tid);
	SM_SET_NAME(self->builder, message, name, comm.name);
	return NULL;
}

static struct sm_error *make_fork(struct maker *self, Sm__Quipper__Fork **ret)
{
	struct sm_fork fork;
	SM_TRY(sm_decode_fork(self->record, &fork));
	SM_TRY_ALLOC(*ret = sm_proto_new(self->builder, &sm__quipper__fork__descriptor));
	(*ret)->info = self->info;
	SM_SET(*ret, pid, fork.pid);
	SM_SET(*ret, ppid, fork.parent_pid);
	SM_SET(*ret, tid, fork.tid);
	SM_SET(*ret, ptid, fork.parent_tid);
	SM_SET(*ret, time, fork.time);
	return NULL;
}

/* The records that are just a few fields. */
static struct sm_error *make_plain(struct maker *self)
{
	struct sm_proto_builder *builder = self->builder;
	Sm__Quipper__Event *event = self->event;
	struct sm_cursor body = sm_record_body(self->record);
	uint32_t type = self->record->type;
	if (type == SM_RECORD_LOST) {
		SM_TRY_ALLOC(event->lost = sm_proto_new(builder, &sm__quipper__lost__descriptor));
		event->lost->info = self->info;
		SM_SET(event->lost, id, sm_cursor_u64(&body));
		SM_SET(event->lost, count, sm_cursor_u64(&body));
	} else if (type == SM_RECORD_LOST_SAMPLES) {
		SM_TRY_ALLOC(event->lost_samples =
				     sm_proto_new(builder, &sm__quipper__lost_samples__descriptor));
		event->lost_samples->info = self->info;
		SM_SET(event->lost_samples, count, sm_cursor_u64(&body));
	} else if (type == SM_RECORD_THROTTLE || type == SM_RECORD_UNTHROTTLE) {
		SM_TRY_ALLOC(event->throttle =
				     sm_proto_new(builder, &sm__quipper__throttle__descriptor));
		event->throttle->info = self->info;
		SM_SET(event->throttle, time, sm_cursor_u64(&body));
		SM_SET(event->throttle, id, sm_cursor_u64(&body));
		SM_SET(event->throttle, stream_id, sm_cursor_u64(&body));
	} else if (type == SM_RECORD_SWITCH || type == SM_RECORD_SWITCH_CPU_WIDE) {
		Sm__Quipper__Switch *message = event->context_switch =
			sm_proto_new(builder, &sm__quipper__switch__descriptor);
		SM_TRY_ALLOC(message);
		message->info = self->info;
		SM_SET(message, is_out, (self->record->misc & SM_MISC_SWITCH_OUT) != 0);
		if (type == SM_RECORD_SWITCH_CPU_WIDE) {
			SM_SET(message, other_pid, sm_cursor_u32(&body));
			SM_SET(message, other_tid, sm_cursor_u32(&body));
		}
	} else if (type == SM_RECORD_CGROUP) {
		SM_TRY_ALLOC(event->cgroup =
				     sm_proto_new(builder, &sm__quipper__cgroup__descriptor));
		SM_SET(event->cgroup, id, sm_cursor_u64(&body));
		SM_TRY_ALLOC(event->cgroup->path =
				     sm_arena_string(&builder->arena,
						     sm_cursor_text(&body, sm_cursor_left(&body))));
	} else {
		self->event = NULL;
	}
	return sm_record_check(self->record, &body, sm_record_name(type));
}

static struct sm_error *make_body(struct maker *self, const struct sm_events *events)
{
	switch (self->record->type) {
	case SM_RECORD_SAMPLE: {
		const struct sm_event *event = sm_event_of_sample(events, self->record);
		self->event = event ? self->event : NULL;
		return event ? make_sample(self, event) : NULL;
	}
	case SM_RECORD_MMAP:
	case SM_RECORD_MMAP2:
		return make_mmap(self);
	case SM_RECORD_KSYMBOL:
		return make_ksymbol(self);
	case SM_RECORD_COMM:
		return make_comm(self);
	case SM_RECORD_FORK:
		return make_fork(self, &self->event->fork);
	case SM_RECORD_EXIT:
		return make_fork(self, &self->event->exit);
	default:
		return make_plain(self);
	}
}

struct sm_error *sm_proto_add_record(struct sm_proto_builder *builder,
				     const struct sm_events *events, const struct sm_record *record)
{
	Sm__Quipper__Header header = SM__QUIPPER__HEADER__INIT;
	Sm__Quipper__SampleInfo info = SM__QUIPPER__SAMPLE_INFO__INIT;
	Sm__Quipper__Event event = SM__QUIPPER__EVENT__INIT;
	event.header = &header;
	SM_SET(&header, type, record->type);
	SM_SET(&header, misc, record->misc);
	SM_SET(&header, size, record->size);
	SM_SET(&event, timestamp, sm_record_time(events, record));

	struct maker self = { builder, record, NULL, &event };
	if (record->type != SM_RECORD_SAMPLE) {
		struct sm_sample_id id = sm_decode_sample_id(events, record);
		SET_ID(&info, &id);
		self.info = id.fields ? &info : NULL;
	}
	SM_TRY(make_body(&self, events));
	Sm__Quipper__PerfData piece = SM__QUIPPER__PERF_DATA__INIT;
	piece.event = &self.event;
	piece.n_event = self.event != NULL;
	return sm_proto_append(builder, &piece);
}
