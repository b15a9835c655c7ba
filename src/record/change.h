/* Decoding the records that change threads and address spaces. The results point into them. */
#pragma once

#include "record/record.h"

static inline bool sm_record_is_change(uint32_t type)
{
	const uint32_t changes = 1U << SM_RECORD_MMAP | 1U << SM_RECORD_MMAP2 |
				 1U << SM_RECORD_COMM | 1U << SM_RECORD_FORK |
				 1U << SM_RECORD_EXIT | 1U << SM_RECORD_KSYMBOL |
				 1U << SM_RECORD_CGROUP;
	return type < 32 && changes >> type & 1;
}

struct sm_build_id {
	uint8_t size; /* 0 for none */
	uint8_t bytes[SM_BUILD_ID_SIZE];
};

/* False unless `hex` is pairs of digits, and no more than fit. */
bool sm_build_id_parse(const char *hex, struct sm_build_id *ret);

enum {
	SM_PROTECTION_READ = 1,
	SM_PROTECTION_WRITE = 2,
	SM_PROTECTION_EXECUTE = 4,
	SM_PROTECTION_TRAMPOLINES = 0x2000, /* our recorder's mark on those of CPython */
	SM_PROTECTION_JIT = 0x4000,	    /* simpleperf's mark on a piece of ART's code cache */
};

struct sm_mmap {
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint64_t device, inode, inode_generation; /* 0 if not recorded */
	struct sm_build_id build_id;
	uint32_t protection; /* a plain MMAP only tells code from data */
	uint32_t flags;
	struct sm_text path;
};

struct sm_comm {
	uint32_t pid, tid;
	struct sm_text name;
};

/* FORK or EXIT. */
struct sm_fork {
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

enum { SM_KSYMBOL_BPF = 1 };

struct sm_ksymbol {
	uint64_t address;
	uint32_t length;
	uint16_t type;
	bool removed;
	struct sm_text name;
};

struct sm_cgroup {
	uint64_t id;
	struct sm_text path;
};

struct sm_error *sm_decode_mmap(const struct sm_record *record, struct sm_mmap *ret);
struct sm_error *sm_decode_comm(const struct sm_record *record, struct sm_comm *ret);
struct sm_error *sm_decode_fork(const struct sm_record *record, struct sm_fork *ret);
struct sm_error *sm_decode_ksymbol(const struct sm_record *record, struct sm_ksymbol *ret);
struct sm_error *sm_decode_cgroup(const struct sm_record *record, struct sm_cgroup *ret);
