/* Records of our own making, which tell of what happened before the kernel's begin. */
#pragma once

#include "input/live/layout.h"
#include "record/encode.h"

/* All zeros is an empty one. Its records have the time 0, unless they are given one. */
struct sm_script {
	struct sm_bytes records;
	size_t position;
	struct sm_packer draft;
};

void sm_script_free(struct sm_script *script);

struct sm_error *sm_script_add_thread(struct sm_script *script, uint32_t pid, uint32_t tid,
				      struct sm_text name);
struct sm_error *sm_script_add_mapping(struct sm_script *script, const struct sm_mmap *mmap);
struct sm_error *sm_script_add_loss(struct sm_script *script, uint64_t count,
				    struct sm_trailer stamp);
/* The thread is back on a CPU. */
struct sm_error *sm_script_add_switch(struct sm_script *script, struct sm_trailer stamp);
/* A copy of a sample, at another time. */
struct sm_error *sm_script_add_sample(struct sm_script *script, const struct sm_record *sample,
				      uint64_t time);

/* Gives bytes that last until the next addition, or NULL once all were given. */
uint8_t *sm_script_next(struct sm_script *script);
