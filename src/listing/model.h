/*
 * A listing is one function's source lines and instructions, with their values.
 *
 * The self value of a row is that of the samples whose last instruction belongs to it, through
 * inlined calls or not. So a function's lines add up to its self value, and so do its instructions.
 * A total adds what was really called, and counts a recursive stack once.
 */
#pragma once

#include "profile/profile.h"

struct sm_values {
	uint64_t self, total;
};

enum sm_source_state {
	SM_SOURCE_UNREAD, /* it was not asked for */
	SM_SOURCE_MISSING,
	SM_SOURCE_FOUND,
	SM_SOURCE_NEWER,   /* than its binary, and no checksum tells whether it changed */
	SM_SOURCE_CHANGED, /* by its checksum */
};

struct sm_source_file {
	const char *path; /* as it was compiled */
	char *found_at;	  /* or NULL */
	enum sm_source_state state;
	struct sm_bytes text;
	SM_VEC(struct sm_text) lines; /* without their breaks, and in any encoding */
};

struct sm_source_line {
	const char *function;
	const struct sm_source_file *file; /* NULL if unknown */
	uint32_t number;		   /* 0 if unknown */
};

/* Its `chars` are NULL if the text is not at hand. */
static inline struct sm_text sm_text_at(const struct sm_source_line *line)
{
	return line->file && line->number - 1 < line->file->lines.count
		       ? line->file->lines.items[line->number - 1]
		       : (struct sm_text){ 0 };
}

/* A line is followed by the lines of the calls that were inlined at it, which are one deeper. */
struct sm_listed_line {
	struct sm_source_line at;
	uint32_t depth; /* 0 for the function's own */
	struct sm_values values;
};

struct sm_instruction {
	uint64_t address; /* as the binary's symbols have it; without the binary, as `offset` */
	uint64_t
		offset; /* in the file; for the kernel and anonymous memory, the recorded address */
	uint32_t size;	/* 0 if its bytes are not at hand */
	bool follows_gap;   /* it does not come right after the one before */
	bool is_target;	    /* of a jump in the same function */
	const char *text;   /* NULL if its bytes are not at hand */
	const char *callee; /* the other function that it calls or jumps to, or NULL */
	struct sm_values values;
	uint64_t taken, mispredicted; /* how often branch stacks show it as a branch's source */
	/* From the listed function inwards, through the inlined calls. There may be none. */
	const struct sm_source_line *lines;
	uint32_t line_count;
};

/* From the target of a jump backwards to that jump, as positions among the instructions. */
struct sm_loop {
	uint32_t first, last;
};

struct sm_listing {
	const char *name, *system_name; /* the second is empty for a binary's unnamed code */
	const char *binary;		/* empty if it has none */
	uint32_t file;			/* that binary, among the profile's */
	bool is_inlined;		/* wherever it was sampled */
	bool has_branches;		/* some instruction has counts */
	struct sm_values values;
	SM_VEC(struct sm_listed_line) lines; /* the sampled ones, and some around those with text */
	SM_VEC(struct sm_instruction) instructions;
	SM_VEC(struct sm_loop) loops; /* sorted by `first` */
	SM_VEC(const char *) notes;   /* sentences: what is missing or in doubt, and the cure */
};
