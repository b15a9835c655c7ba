#include "input/live/script.h"

void sm_script_free(struct sm_script *script)
{
	sm_vec_free(&script->records);
	sm_packer_free(&script->draft);
}

static struct sm_error *finish(struct sm_script *script, struct sm_trailer stamp)
{
	struct sm_record record = { .file = SM_LIVE_NAME, .offset = SM_NO_OFFSET };
	sm_pack(&script->draft, &stamp, sizeof(stamp));
	SM_TRY(sm_record_end(&script->draft, &record));
	SM_TRY_ALLOC(sm_vec_append(&script->records, record.data, record.size));
	return NULL;
}

struct sm_error *sm_script_add_thread(struct sm_script *script, uint32_t pid, uint32_t tid,
				      struct sm_text name)
{
	sm_record_begin(&script->draft, SM_RECORD_COMM, 0);
	sm_encode_comm(&script->draft, &(struct sm_comm){ pid, tid, name });
	return finish(script, (struct sm_trailer){ pid, tid });
}

struct sm_error *sm_script_add_mapping(struct sm_script *script, const struct sm_mmap *mmap)
{
	bool in_kernel = mmap->pid == SM_KERNEL_PID;
	uint32_t type = in_kernel ? SM_RECORD_MMAP : SM_RECORD_MMAP2;
	sm_record_begin(&script->draft, type,
			(in_kernel ? SM_MODE_KERNEL : SM_MODE_USER) |
				(mmap->build_id.size ? SM_MISC_MMAP_BUILD_ID : 0));
	sm_encode_mmap(&script->draft, type, mmap);
	return finish(script, (struct sm_trailer){ mmap->pid, mmap->tid });
}

struct sm_error *sm_script_add_loss(struct sm_script *script, uint64_t count,
				    struct sm_trailer stamp)
{
	sm_record_begin(&script->draft, SM_RECORD_LOST, 0);
	sm_pack_u64(&script->draft, stamp.id);
	sm_pack_u64(&script->draft, count);
	return finish(script, stamp);
}

struct sm_error *sm_script_add_switch(struct sm_script *script, struct sm_trailer stamp)
{
	sm_record_begin(&script->draft, SM_RECORD_SWITCH, 0);
	return finish(script, stamp);
}

struct sm_error *sm_script_add_sample(struct sm_script *script, const struct sm_record *sample,
				      uint64_t time)
{
	uint8_t *copy = sm_vec_extend(&script->records, sample->size);
	SM_TRY_ALLOC(copy);
	memcpy(copy, sample->data, sample->size);
	memcpy(copy + offsetof(struct sm_sample_head, time), &time, sizeof(time));
	return NULL;
}

uint8_t *sm_script_next(struct sm_script *script)
{
	if (script->position == script->records.count) {
		script->position = script->records.count = 0;
		return NULL;
	}
	uint8_t *data = script->records.items + script->position;
	script->position += sm_record_at(data).size;
	return data;
}
