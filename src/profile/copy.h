/* Copying samples, with all that they refer to, from one profile into another. */
#pragma once

#include "profile/profile.h"

/* What makes two files one in the copy. */
enum sm_file_identity {
	SM_FILES_AS_THEY_ARE,
	SM_FILES_BY_BUILD_ID, /* wherever they were recorded; the others stay apart */
	SM_FILES_BY_NAME,     /* for locations that have their lines */
};

struct sm_copied_id {
	uint32_t key; /* in the source */
	uint32_t id;
	uint32_t hash; /* of a stack */
	bool is_copied;
};

/* Tables and not arrays, so that a small part of a large profile is quick to copy. */
struct sm_copied_ids {
	SM_VEC_FIELDS(struct sm_copied_id);
	struct sm_index index;
};

/* Set the first group of members, and leave the others zero. */
struct sm_copier {
	const struct sm_profile *from;
	struct sm_profile *to;
	enum sm_file_identity identity;
	const struct sm_label *added_labels; /* with the strings of `to` */
	size_t added_label_count;

	uint32_t first_origin, first_part; /* of the source's, in the copy */
	struct sm_ids columns, measures;   /* by the source's ids */
	struct sm_copied_ids mappings, locations, stacks, contexts, samples;
	struct sm_ids path;
	SM_VEC(struct sm_label) labels;
	SM_VEC(struct sm_named_line) lines;
};

void sm_copier_free(struct sm_copier *copier);

/*
 * First all that is no sample. Columns and measures join those of their name, whose units must be
 * the same, and whose decimals must be no fewer. `with_parts` is false if the copy is one of them.
 */
struct sm_error *sm_copy_description(struct sm_copier *copier, bool with_parts);

/* Each of these turns an id of the source into one of the copy. */
struct sm_error *sm_copy_string(struct sm_copier *copier, sm_string *id);
struct sm_error *sm_copy_mapping(struct sm_copier *copier, uint32_t *id);

struct sm_error *sm_copy_sample(struct sm_copier *copier, uint32_t id);

/* Last, the timed samples, activity and allocations of the samples that were copied. */
struct sm_error *sm_copy_timeline(struct sm_copier *copier);
