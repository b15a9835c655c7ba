/* What is known so far of the names of a trace's frames and stacks. */
#pragma once

#include "input/perfetto/trace.h"
#include "profile/profile.h"
#include "symbols/android/annotation.h"

#include <stackmill/convert.h>

/* One frame can read differently, by its tag and by the package of its process. */
struct sm_frame_reading {
	struct sm_frame_reading_key {
		uint32_t frame, annotation;
		sm_string package;
	} key;
	uint32_t location_plus_one;
};

struct sm_stack_reading {
	struct sm_stack_reading_key {
		uint32_t stack;
		sm_string package;
	} key;
	uint32_t id;
};

struct sm_trace_namer {
	struct sm_trace *trace;
	struct sm_profile *profile;
	const struct sm_convert_opts *opts;
	uint32_t origin;

	/* What was worked out before. The arrays take the usual case: no tag and no package. */
	uint8_t *annotation_of; /* by frame */
	uint32_t *plain_frames; /* by frame: a location, plus one */
	uint32_t *plain_stacks; /* by stack */
	uint32_t *mappings;	/* by mapping */
	SM_TABLE(struct sm_frame_reading) other_frames;
	SM_TABLE(struct sm_stack_reading) other_stacks;

	struct sm_ids frames;
	struct sm_java_frames java_frames;
	SM_VEC(struct sm_named_line) lines; /* with the profile's strings */
};

/* The offset in its file. */
static inline uint64_t sm_trace_position(const struct sm_trace_mapping_key *mapping, uint64_t pc)
{
	return pc - mapping->load_bias + mapping->elf_offset;
}
