#include "record/change.h"

enum { KSYMBOL_UNREGISTER = 1 };

bool sm_build_id_parse(const char *hex, struct sm_build_id *ret)
{
	size_t digits = strspn(hex, "0123456789abcdefABCDEF");
	*ret = (struct sm_build_id){ 0 };
	if (!digits || hex[digits] || digits % 2 || digits > 2 * SM_BUILD_ID_SIZE)
		return false;
	for (; *hex; hex += 2)
		ret->bytes[ret->size++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return true;
}

static struct sm_text rest_as_text(struct sm_cursor *cur)
{
	return sm_cursor_text(cur, sm_cursor_left(cur));
}

static void read_identity(const struct sm_record *record, struct sm_cursor *cur,
			  struct sm_mmap *mmap)
{
	if (!(record->misc & SM_MISC_MMAP_BUILD_ID)) {
		mmap->device = (uint64_t)sm_cursor_u32(cur) << 32;
		mmap->device |= sm_cursor_u32(cur);
		mmap->inode = sm_cursor_u64(cur);
		mmap->inode_generation = sm_cursor_u64(cur);
		return;
	}
	const uint8_t *field = sm_cursor_take(cur, 4 + SM_BUILD_ID_SIZE);
	if (!field)
		return;
	mmap->build_id.size = SM_MIN(field[0], (uint8_t)SM_BUILD_ID_SIZE);
	memcpy(mmap->build_id.bytes, field + 4, mmap->build_id.size);
}

struct sm_error *sm_decode_mmap(const struct sm_record *record, struct sm_mmap *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	*ret = (struct sm_mmap){ .pid = sm_cursor_u32(&cur) };
	ret->tid = sm_cursor_u32(&cur);
	ret->start = sm_cursor_u64(&cur);
	ret->length = sm_cursor_u64(&cur);
	ret->offset = sm_cursor_u64(&cur);
	if (record->type == SM_RECORD_MMAP2) {
		read_identity(record, &cur, ret);
		ret->protection = sm_cursor_u32(&cur);
		ret->flags = sm_cursor_u32(&cur);
	}
	/* The first kernels with MMAP2 left the protection at 0. PROT_NONE is marked as data. */
	if (!ret->protection)
		ret->protection = SM_PROTECTION_READ |
				  (record->misc & SM_MISC_MMAP_DATA ? 0 : SM_PROTECTION_EXECUTE);
	ret->path = rest_as_text(&cur);
	return sm_record_check(record, &cur, "MMAP");
}

struct sm_error *sm_decode_comm(const struct sm_record *record, struct sm_comm *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->pid = sm_cursor_u32(&cur);
	ret->tid = sm_cursor_u32(&cur);
	ret->name = rest_as_text(&cur);
	return sm_record_check(record, &cur, "COMM");
}

struct sm_error *sm_decode_fork(const struct sm_record *record, struct sm_fork *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->pid = sm_cursor_u32(&cur);
	ret->parent_pid = sm_cursor_u32(&cur);
	ret->tid = sm_cursor_u32(&cur);
	ret->parent_tid = sm_cursor_u32(&cur);
	ret->time = sm_cursor_left(&cur) ? sm_cursor_u64(&cur) : 0;
	return sm_record_check(record, &cur, record->type == SM_RECORD_FORK ? "FORK" : "EXIT");
}

struct sm_error *sm_decode_ksymbol(const struct sm_record *record, struct sm_ksymbol *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->address = sm_cursor_u64(&cur);
	ret->length = sm_cursor_u32(&cur);
	ret->type = sm_cursor_u16(&cur);
	ret->removed = sm_cursor_u16(&cur) & KSYMBOL_UNREGISTER;
	ret->name = rest_as_text(&cur);
	return sm_record_check(record, &cur, "KSYMBOL");
}

struct sm_error *sm_decode_cgroup(const struct sm_record *record, struct sm_cgroup *ret)
{
	struct sm_cursor cur = sm_record_body(record);
	ret->id = sm_cursor_u64(&cur);
	ret->path = rest_as_text(&cur);
	return sm_record_check(record, &cur, "CGROUP");
}
