#include "record/encode.h"

enum { WORD = sizeof(uint64_t) };

void sm_record_begin(struct sm_packer *packer, uint32_t type, uint16_t misc)
{
	packer->bytes.count = 0;
	sm_pack_u32(packer, type);
	sm_pack_u16(packer, misc);
	sm_pack_u16(packer, 0);
}

struct sm_error *sm_record_end(struct sm_packer *packer, struct sm_record *record)
{
	SM_TRY(sm_packer_check(packer));
	if (packer->bytes.count > UINT16_MAX)
		return sm_error_bad_data(record->file, record->offset,
					 "this record needs %zu bytes, and perf allows %d",
					 packer->bytes.count, UINT16_MAX);
	sm_repack_u16(packer, 6, (uint16_t)packer->bytes.count);
	record->swap = packer->swap;
	sm_record_read_header(record, packer->bytes.items);
	return NULL;
}

void sm_pack_words(struct sm_packer *packer, struct sm_words words)
{
	if (words.swap == packer->swap)
		sm_pack(packer, words.data, words.count * WORD);
	else
		for (size_t i = 0; i < words.count; i++)
			sm_pack_u64(packer, sm_word(words, i));
}

static void pack_pair(struct sm_packer *packer, uint32_t first, uint32_t second)
{
	sm_pack_u32(packer, first);
	sm_pack_u32(packer, second);
}

static void pack_if(struct sm_packer *packer, uint64_t present, uint64_t value)
{
	if (present)
		sm_pack_u64(packer, value);
}

void sm_encode_mmap(struct sm_packer *packer, uint32_t type, const struct sm_mmap *mmap)
{
	pack_pair(packer, mmap->pid, mmap->tid);
	sm_pack_u64(packer, mmap->start);
	sm_pack_u64(packer, mmap->length);
	sm_pack_u64(packer, mmap->offset);
	if (type == SM_RECORD_MMAP2 && mmap->build_id.size) {
		sm_pack(packer, (uint8_t[4]){ mmap->build_id.size }, 4);
		sm_pack(packer, mmap->build_id.bytes, SM_BUILD_ID_SIZE);
	} else if (type == SM_RECORD_MMAP2) {
		pack_pair(packer, (uint32_t)(mmap->device >> 32), (uint32_t)mmap->device);
		sm_pack_u64(packer, mmap->inode);
		sm_pack_u64(packer, mmap->inode_generation);
	}
	if (type == SM_RECORD_MMAP2)
		pack_pair(packer, mmap->protection, mmap->flags);
	sm_pack_text(packer, mmap->path, WORD);
}

void sm_encode_comm(struct sm_packer *packer, const struct sm_comm *comm)
{
	pack_pair(packer, comm->pid, comm->tid);
	sm_pack_text(packer, comm->name, WORD);
}

void sm_encode_fork(struct sm_packer *packer, const struct sm_fork *fork)
{
	pack_pair(packer, fork->pid, fork->parent_pid);
	pack_pair(packer, fork->tid, fork->parent_tid);
	sm_pack_u64(packer, fork->time);
}

void sm_encode_ksymbol(struct sm_packer *packer, const struct sm_ksymbol *symbol)
{
	sm_pack_u64(packer, symbol->address);
	sm_pack_u32(packer, symbol->length);
	sm_pack_u16(packer, symbol->type);
	sm_pack_u16(packer, symbol->removed);
	sm_pack_text(packer, symbol->name, WORD);
}

static void pack_thread_and_time(struct sm_packer *packer, uint64_t fields,
				 const struct sm_sample_id *id)
{
	if (fields & SM_SAMPLE_TID)
		pack_pair(packer, id->pid, id->tid);
	pack_if(packer, fields & SM_SAMPLE_TIME, id->time);
}

static void pack_ids_and_cpu(struct sm_packer *packer, uint64_t fields,
			     const struct sm_sample_id *id)
{
	pack_if(packer, fields & SM_SAMPLE_ID, id->event_id);
	pack_if(packer, fields & SM_SAMPLE_STREAM_ID, id->stream_id);
	if (fields & SM_SAMPLE_CPU)
		pack_pair(packer, id->cpu, 0);
}

void sm_encode_sample_id(struct sm_packer *packer, const struct sm_event *event,
			 const struct sm_sample_id *id)
{
	uint64_t fields = event && sm_event_has(event, SM_ATTR_SAMPLE_ID_ALL) ? event->fields : 0;
	pack_thread_and_time(packer, fields, id);
	pack_ids_and_cpu(packer, fields, id);
	pack_if(packer, fields & SM_SAMPLE_IDENTIFIER, id->event_id);
}

static void pack_late_fields(struct sm_packer *packer, const struct sm_event *event,
			     const struct sm_perf_sample *sample, const struct sm_sample_rest *rest)
{
	uint64_t fields = event->fields;
	if (fields & SM_SAMPLE_RAW) {
		sm_pack_u32(packer, (uint32_t)rest->raw.len);
		sm_pack(packer, rest->raw.data, rest->raw.len);
	}
	if (fields & SM_SAMPLE_BRANCH_STACK) {
		sm_pack_u64(packer, sample->branches.count / SM_BRANCH_WORDS);
		pack_if(packer, event->branch_type & SM_BRANCH_HW_INDEX, rest->branch_index);
		sm_pack_words(packer, sample->branches);
		sm_pack_words(packer, rest->branch_counters);
	}
	pack_if(packer, fields & (SM_SAMPLE_WEIGHT | SM_SAMPLE_WEIGHT_STRUCT), sample->weight);
	pack_if(packer, fields & SM_SAMPLE_DATA_SRC, sample->data_source);
	pack_if(packer, fields & SM_SAMPLE_TRANSACTION, rest->transaction);
	if (fields & SM_SAMPLE_REGS_INTR) {
		sm_pack_u64(packer, rest->intr_abi);
		sm_pack_words(packer, rest->intr_regs);
		sm_pack_words(packer, rest->intr_simd);
	}
	pack_if(packer, fields & SM_SAMPLE_PHYS_ADDR, rest->physical_address);
	pack_if(packer, fields & SM_SAMPLE_CGROUP, sample->cgroup);
	pack_if(packer, fields & SM_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	pack_if(packer, fields & SM_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (fields & SM_SAMPLE_AUX) {
		sm_pack_u64(packer, rest->aux.len);
		sm_pack(packer, rest->aux.data, rest->aux.len);
	}
}

void sm_encode_sample(struct sm_packer *packer, const struct sm_event *event,
		      const struct sm_perf_sample *sample, const struct sm_sample_rest *rest)
{
	uint64_t fields = event->fields;
	pack_if(packer, fields & SM_SAMPLE_IDENTIFIER, sample->id.event_id);
	pack_if(packer, fields & SM_SAMPLE_IP, sample->ip);
	pack_thread_and_time(packer, fields, &sample->id);
	pack_if(packer, fields & SM_SAMPLE_ADDR, sample->data_address);
	pack_ids_and_cpu(packer, fields, &sample->id);
	pack_if(packer, fields & SM_SAMPLE_PERIOD, sample->period);
	if (fields & SM_SAMPLE_READ)
		sm_pack_words(packer, rest->reading);
	if (fields & SM_SAMPLE_CALLCHAIN) {
		sm_pack_u64(packer, sample->chain.count);
		sm_pack_words(packer, sample->chain);
	}
	pack_late_fields(packer, event, sample, rest);
}
