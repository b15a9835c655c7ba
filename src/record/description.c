#include "record/description.h"

enum { NAME_ALIGNMENT = 64 };

void sm_encode_string(struct sm_packer *packer, const char *text)
{
	sm_pack_u32(packer, (uint32_t)(strlen(text) / NAME_ALIGNMENT + 1) * NAME_ALIGNMENT);
	sm_pack_text(packer, sm_text_of(text), NAME_ALIGNMENT);
}

/* The attribute ends the packer, so a field that it is too old to have is not written. */
static void clear_unused_registers(struct sm_packer *packer, size_t start, uint64_t fields)
{
	if (!(fields & SM_SAMPLE_REGS_USER)) {
		sm_repack_u64(packer, start + SM_ATTR_AT_USER_REGS, 0);
		sm_repack_u32(packer, start + SM_ATTR_AT_USER_PREDICATES, 0);
		sm_repack_u64(packer, start + SM_ATTR_AT_USER_VECTORS, 0);
	}
	if (!(fields & SM_SAMPLE_REGS_INTR)) {
		sm_repack_u64(packer, start + SM_ATTR_AT_INTR_REGS, 0);
		sm_repack_u32(packer, start + SM_ATTR_AT_INTR_PREDICATES, 0);
		sm_repack_u64(packer, start + SM_ATTR_AT_INTR_VECTORS, 0);
	}
	if (!(fields & (SM_SAMPLE_REGS_USER | SM_SAMPLE_REGS_INTR)))
		sm_repack_u64(packer, start + SM_ATTR_AT_SIMD, 0);
}

void sm_encode_attr(struct sm_packer *packer, const struct sm_event *event, size_t size)
{
	size_t start = packer->bytes.count, recorded = SM_MIN(size, event->attr_size);
	sm_pack(packer, event->attr, recorded);
	sm_pack_zeros(packer, size - recorded);
	sm_repack_u32(packer, start + SM_ATTR_AT_SIZE, (uint32_t)size);
	sm_repack_u64(packer, start + SM_ATTR_AT_FIELDS, event->fields);
	sm_repack_u64(packer, start + SM_ATTR_AT_READ_FIELDS, event->read_fields);
	sm_repack_u64(packer, start + SM_ATTR_AT_FLAGS,
		      sm_attr_flags_stored(event->flags, packer->swap));
	sm_repack_u64(packer, start + SM_ATTR_AT_BRANCH_TYPE, event->branch_type);
	if (!(event->fields & SM_SAMPLE_STACK_USER))
		sm_repack_u32(packer, start + SM_ATTR_AT_STACK_SIZE, 0);
	clear_unused_registers(packer, start, event->fields);
}

size_t sm_attr_size(const struct sm_events *events)
{
	size_t size = SM_SMALLEST_ATTR;
	sm_for_each(event, events)
		size = SM_MAX(size, event->attr_size);
	return size;
}

uint32_t sm_encode_ids(struct sm_packer *packer, const struct sm_events *events, uint32_t event)
{
	uint32_t count = 0;
	sm_for_each(id, &events->ids) {
		if (id->event != event)
			continue;
		sm_pack_u64(packer, id->key);
		count++;
	}
	return count;
}

void sm_encode_event_desc(struct sm_packer *packer, const struct sm_events *events)
{
	size_t attr_size = sm_attr_size(events);
	sm_pack_u32(packer, (uint32_t)events->count);
	sm_pack_u32(packer, (uint32_t)attr_size);
	sm_for_each(event, events) {
		sm_encode_attr(packer, event, attr_size);
		size_t count_at = packer->bytes.count;
		sm_pack_u32(packer, 0);
		sm_encode_string(packer, event->name);
		sm_repack_u32(packer, count_at, sm_encode_ids(packer, events, event->index));
	}
}

void sm_encode_build_id(struct sm_packer *packer, const struct sm_build_id_entry *entry)
{
	enum { LONGEST_PATH = 65000 };
	size_t start = packer->bytes.count;
	sm_pack_u32(packer, SM_RECORD_BUILD_ID);
	sm_pack_u16(packer,
		    SM_MISC_BUILD_ID_SIZE | (entry->kernel ? SM_MODE_KERNEL : SM_MODE_USER));
	sm_pack_u16(packer, 0);
	sm_pack_u32(packer, SM_KERNEL_PID); /* stands for the host */
	sm_pack(packer, entry->id.bytes, SM_BUILD_ID_SIZE);
	sm_pack(packer, (uint8_t[4]){ entry->id.size }, 4);
	sm_pack_text(packer, (struct sm_text){ entry->path, strnlen(entry->path, LONGEST_PATH) },
		     NAME_ALIGNMENT);
	sm_pack_zeros(packer, 4); /* keeps what follows aligned */
	sm_repack_u16(packer, start + 6, (uint16_t)(packer->bytes.count - start));
}
