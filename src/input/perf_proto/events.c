#include "input/perf_proto/events.h"

#include "base/wire.h"
#include "record/encode.h"
#include <inttypes.h>
#include <stdio.h>

#define MD5_OF_NOTHING UINT64_C(0xd41d8cd98f00b204)

void sm_retelling_free(struct sm_retelling *retelling)
{
	sm_packer_free(&retelling->record);
	sm_packer_free(&retelling->branches);
	sm_packer_free(&retelling->reading);
}

const char *sm_proto_name(const char *name, uint64_t md5, char *buffer)
{
	if (name && *name)
		return name;
	snprintf(buffer, SM_MD5_NAME_SIZE, "%" PRIx64, md5);
	return md5 && md5 != MD5_OF_NOTHING ? buffer : "";
}

static const Sm__Quipper__SampleInfo *info_of(const Sm__Quipper__Event *event)
{
	return event->mmap	       ? event->mmap->info
	       : event->comm	       ? event->comm->info
	       : event->fork	       ? event->fork->info
	       : event->exit	       ? event->exit->info
	       : event->lost	       ? event->lost->info
	       : event->lost_samples   ? event->lost_samples->info
	       : event->throttle       ? event->throttle->info
	       : event->context_switch ? event->context_switch->info
				       : NULL;
}

static struct sm_sample_id id_of(const Sm__Quipper__Event *event)
{
	const Sm__Quipper__Sample *sample = event->sample;
	const Sm__Quipper__SampleInfo *info = info_of(event);
	struct sm_sample_id id = { 0 };
	if (sample)
		id = (struct sm_sample_id){ NULL,	 0,
					    sample->pid, sample->tid,
					    sample->cpu, sample->time,
					    sample->id,	 sample->stream_id };
	else if (info)
		id = (struct sm_sample_id){ NULL,      0,	   info->pid, info->tid,
					    info->cpu, info->time, info->id,  info->stream_id };
	id.time = id.time ? id.time : event->timestamp;
	return id;
}

static uint64_t fields_of(const Sm__Quipper__Sample *sample)
{
	const struct {
		enum sm_sample_field field;
		bool present;
	} fields[] = {
		{ SM_SAMPLE_IP, sample->has_ip },
		{ SM_SAMPLE_TID, sample->has_pid },
		{ SM_SAMPLE_TIME, sample->has_time },
		{ SM_SAMPLE_ADDR, sample->has_addr },
		{ SM_SAMPLE_READ, sample->reading },
		{ SM_SAMPLE_CALLCHAIN, sample->n_callchain },
		{ SM_SAMPLE_CPU, sample->has_cpu },
		{ SM_SAMPLE_PERIOD, sample->has_period },
		{ SM_SAMPLE_BRANCH_STACK, sample->n_branch },
		{ SM_SAMPLE_WEIGHT, sample->has_weight },
		{ SM_SAMPLE_DATA_SRC, sample->has_data_src },
		{ SM_SAMPLE_CGROUP, sample->has_cgroup },
		{ SM_SAMPLE_DATA_PAGE_SIZE, sample->has_data_page_size },
		{ SM_SAMPLE_CODE_PAGE_SIZE, sample->has_code_page_size },
		{ SM_SAMPLE_WEIGHT_STRUCT, sample->weights },
	};
	uint64_t present = 0;
	for (size_t i = 0; i < SM_COUNT_OF(fields); i++)
		present |= fields[i].present ? fields[i].field : 0;
	return present;
}

void sm_proto_survey_add(struct sm_proto_survey *survey, const Sm__Quipper__Event *event)
{
	if (event->sample)
		survey->fields |= fields_of(event->sample);
	if (!event->sample && !event->mmap && !event->comm && !event->fork)
		return;
	uint64_t time = id_of(event).time;
	survey->is_out_of_order |= time < survey->latest_time;
	survey->latest_time = time;
}

static struct sm_words words_of(const struct sm_packer *packer)
{
	return (struct sm_words){ packer->bytes.items,
				  (uint32_t)(packer->bytes.count / sizeof(uint64_t)) };
}

static void pack_reading(struct sm_packer *packer, uint64_t fields,
			 const Sm__Quipper__Reading *reading)
{
	static const Sm__Quipper__Reading none = SM__QUIPPER__READING__INIT;
	reading = reading ? reading : &none;
	bool is_group = fields & SM_READ_GROUP;
	uint64_t first_value = reading->n_counter ? reading->counter[0]->value : 0;
	sm_pack_u64(packer, is_group ? reading->n_counter : first_value);
	if (fields & SM_READ_TIME_ENABLED)
		sm_pack_u64(packer, reading->time_enabled);
	if (fields & SM_READ_TIME_RUNNING)
		sm_pack_u64(packer, reading->time_running);
	for (size_t i = 0; i < (is_group ? reading->n_counter : 1); i++) {
		if (is_group)
			sm_pack_u64(packer, reading->counter[i]->value);
		if (fields & SM_READ_ID)
			sm_pack_u64(packer, i < reading->n_counter ? reading->counter[i]->id : 0);
		if (fields & SM_READ_LOST)
			sm_pack_u64(packer, 0);
	}
}

static struct sm_error *retell_sample(struct sm_retelling *self, struct sm_sample_id id,
				      const Sm__Quipper__Sample *given)
{
	self->branches.bytes.count = self->reading.bytes.count = 0;
	for (size_t i = 0; i < given->n_branch; i++) {
		const Sm__Quipper__Branch *branch = given->branch[i];
		struct sm_branch_flags flags = { branch->mispredicted, branch->predicted,
						 branch->in_transaction, branch->aborted,
						 (uint16_t)branch->cycles };
		sm_pack_u64(&self->branches, branch->from);
		sm_pack_u64(&self->branches, branch->to);
		sm_pack_u64(&self->branches, sm_branch_flags_word(flags));
	}
	if (id.event->fields & SM_SAMPLE_READ)
		pack_reading(&self->reading, id.event->read_fields, given->reading);
	SM_TRY(sm_packer_check(&self->branches));
	SM_TRY(sm_packer_check(&self->reading));

	const Sm__Quipper__Weights *weights = given->weights;
	struct sm_perf_sample sample = {
		.id = id,
		.ip = given->ip,
		.data_address = given->addr,
		.period = given->period,
		.chain = { (const uint8_t *)given->callchain, (uint32_t)given->n_callchain },
		.branches = words_of(&self->branches),
		.weight = weights ? weights->first | (uint64_t)(uint16_t)weights->second << 32 |
					    (uint64_t)weights->third << 48
				  : given->weight,
		.data_source = given->data_src,
		.cgroup = given->cgroup,
		.data_page_size = given->data_page_size,
		.code_page_size = given->code_page_size,
	};
	struct sm_sample_rest rest = { .reading = words_of(&self->reading),
				       .branch_index = given->branch_hw_index,
				       .transaction = given->transaction,
				       .physical_address = given->physical_addr };
	sm_encode_sample(&self->record, id.event, &sample, &rest);
	return NULL;
}

static void retell_mmap(struct sm_packer *packer, uint32_t type, uint16_t misc,
			const Sm__Quipper__Mmap *given)
{
	char buffer[SM_MD5_NAME_SIZE];
	struct sm_mmap mmap = {
		.pid = given->pid,
		.tid = given->tid,
		.start = given->start,
		.length = given->len,
		.offset = given->pgoff,
		.device = (uint64_t)given->maj << 32 | given->min,
		.inode = given->ino,
		.inode_generation = given->ino_generation,
		.protection = given->prot,
		.flags = given->flags,
		.path = sm_text_of(sm_proto_name(given->filename, given->filename_md5, buffer)),
	};
	/* No file of the kernel's has such a name: this is how the writer keeps a BPF program. */
	if (mmap.pid == SM_KERNEL_PID && sm_starts_with(mmap.path.chars, "bpf_") &&
	    mmap.length <= UINT32_MAX) {
		sm_record_begin(packer, SM_RECORD_KSYMBOL, 0);
		sm_encode_ksymbol(packer,
				  &(struct sm_ksymbol){ mmap.start, (uint32_t)mmap.length,
							SM_KSYMBOL_BPF, .name = mmap.path });
		return;
	}
	bool has_id = given->build_id && sm_build_id_parse(given->build_id, &mmap.build_id);
	type = type == SM_RECORD_MMAP && !has_id ? SM_RECORD_MMAP : SM_RECORD_MMAP2;
	sm_record_begin(packer, type,
			has_id ? misc | SM_MISC_MMAP_BUILD_ID : misc & ~SM_MISC_MMAP_BUILD_ID);
	sm_encode_mmap(packer, type, &mmap);
}

/* Newer versions of quipper keep the kernel's fields, in their order, in a message of their own. */
static void retell_ksymbol(struct sm_packer *packer, const ProtobufCMessageUnknownField *given)
{
	enum { ADDRESS = 1, LENGTH, TYPE, FLAGS, NAME };
	struct sm_cursor cur = { given->data, .len = given->len };
	struct sm_field fields[NAME + 1] = { 0 }, field;
	sm_cursor_varint(&cur); /* the message's length */
	while (sm_next_field(&cur, &field))
		if (field.number <= NAME)
			fields[field.number] = field;
	if (cur.failed || !fields[LENGTH].value || !fields[NAME].size)
		return;
	sm_record_begin(packer, SM_RECORD_KSYMBOL, 0);
	sm_encode_ksymbol(packer, &(struct sm_ksymbol){
					  fields[ADDRESS].value,
					  (uint32_t)fields[LENGTH].value,
					  (uint16_t)fields[TYPE].value,
					  fields[FLAGS].value & 1,
					  { (const char *)fields[NAME].data, fields[NAME].size } });
}

static void retell_switch(struct sm_packer *packer, uint32_t type, uint16_t misc,
			  const Sm__Quipper__Switch *given)
{
	bool is_cpu_wide = type == SM_RECORD_SWITCH_CPU_WIDE;
	sm_record_begin(packer, is_cpu_wide ? type : SM_RECORD_SWITCH,
			misc | (given->is_out ? SM_MISC_SWITCH_OUT : 0));
	if (!is_cpu_wide)
		return;
	sm_pack_u32(packer, given->other_pid);
	sm_pack_u32(packer, given->other_tid);
}

/* Packs nothing for an event that no profile needs. */
static void retell_other(struct sm_packer *packer, uint32_t type, uint16_t misc,
			 const Sm__Quipper__Event *event)
{
	const Sm__Quipper__Fork *task = event->fork ? event->fork : event->exit;
	char buffer[SM_MD5_NAME_SIZE];
	if (event->mmap) {
		retell_mmap(packer, type, misc, event->mmap);
	} else if (event->comm) {
		const char *name = sm_proto_name(event->comm->name, event->comm->name_md5, buffer);
		sm_record_begin(packer, SM_RECORD_COMM, misc);
		sm_encode_comm(packer, &(struct sm_comm){ event->comm->pid, event->comm->tid,
							  sm_text_of(name) });
	} else if (task) {
		sm_record_begin(packer,
				event->exit || type == SM_RECORD_EXIT ? SM_RECORD_EXIT
								      : SM_RECORD_FORK,
				misc);
		sm_encode_fork(packer, &(struct sm_fork){ task->pid, task->ppid, task->tid,
							  task->ptid, task->time });
	} else if (event->lost) {
		sm_record_begin(packer, SM_RECORD_LOST, misc);
		sm_pack(packer, (uint64_t[]){ event->lost->id, event->lost->count },
			2 * sizeof(uint64_t));
	} else if (event->lost_samples) {
		sm_record_begin(packer, SM_RECORD_LOST_SAMPLES, misc);
		sm_pack_u64(packer, event->lost_samples->count);
	} else if (event->throttle) {
		const Sm__Quipper__Throttle *given = event->throttle;
		sm_record_begin(packer, type == SM_RECORD_UNTHROTTLE ? type : SM_RECORD_THROTTLE,
				misc);
		sm_pack(packer, (uint64_t[]){ given->time, given->id, given->stream_id },
			3 * sizeof(uint64_t));
	} else if (event->context_switch) {
		retell_switch(packer, type, misc, event->context_switch);
	} else if (event->cgroup) {
		sm_record_begin(packer, SM_RECORD_CGROUP, misc);
		sm_pack_u64(packer, event->cgroup->id);
		sm_pack_text(packer, sm_text_of(event->cgroup->path ? event->cgroup->path : ""),
			     sizeof(uint64_t));
	} else if (type == SM_RECORD_KSYMBOL && event->base.n_unknown_fields) {
		retell_ksymbol(packer, event->base.unknown_fields);
	}
}

struct sm_error *sm_proto_retell(struct sm_retelling *self, const struct sm_events *events,
				 const Sm__Quipper__Event *event, struct sm_record *ret)
{
	uint32_t type = event->header ? event->header->type : 0;
	uint16_t misc = event->header ? (uint16_t)event->header->misc : 0;
	struct sm_sample_id id = id_of(event);
	id.event = sm_event_by_id(events, id.event_id);
	id.event = id.event ? id.event : events->items;

	self->record.bytes.count = 0;
	if (event->sample) {
		sm_record_begin(&self->record, SM_RECORD_SAMPLE, misc);
		SM_TRY(retell_sample(self, id, event->sample));
	} else {
		retell_other(&self->record, type, misc, event);
		if (!self->record.bytes.count)
			return sm_packer_check(&self->record);
		sm_encode_sample_id(&self->record, id.event, &id);
	}
	return sm_record_end(&self->record, ret);
}
