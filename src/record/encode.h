/* Making records: the reverse of change.h and sample.h. */
#pragma once

#include "base/packer.h"
#include "record/change.h"
#include "record/sample.h"

/* Replaces the packer's contents with the header of a record. */
void sm_record_begin(struct sm_packer *packer, uint32_t type, uint16_t misc);

/* Fills in the size, and points `record` at the result. Its file and offset are to be set. */
struct sm_error *sm_record_end(struct sm_packer *packer, struct sm_record *record);

void sm_pack_words(struct sm_packer *packer, struct sm_words words);

/* These add a body. An MMAP2 has a build id in place of its inode if `mmap` has one. */
void sm_encode_mmap(struct sm_packer *packer, uint32_t type, const struct sm_mmap *mmap);
void sm_encode_comm(struct sm_packer *packer, const struct sm_comm *comm);
void sm_encode_fork(struct sm_packer *packer, const struct sm_fork *fork);
void sm_encode_ksymbol(struct sm_packer *packer, const struct sm_ksymbol *symbol);

/* Ends any of the kernel's records but a sample, as `event` has it. */
void sm_encode_sample_id(struct sm_packer *packer, const struct sm_event *event,
			 const struct sm_sample_id *id);

/* Adds the fields that `event` has, which must not include the user's registers or stack. */
void sm_encode_sample(struct sm_packer *packer, const struct sm_event *event,
		      const struct sm_perf_sample *sample, const struct sm_sample_rest *rest);
