/*
 * The names that one source of symbols has for a batch of locations. Sources work side by side on
 * their own batches, and only read the profile; their results are added to it afterwards.
 */
#pragma once

#include "profile/profile.h"

struct sm_function_name {
	const char *name, *system_name;
	const char *source; /* NULL if unknown */
	uint32_t start_line;
};

struct sm_named_frame {
	uint32_t location;
	uint32_t line;
	uint32_t function; /* in `functions` */
};

struct sm_symbols_from {
	uint32_t file; /* 0 for all of the batch */
	const char *path;
};

struct sm_names {
	const struct sm_profile *profile;
	const uint32_t *locations; /* sorted by file, then by position */
	size_t count;

	SM_VEC(struct sm_function_name) functions;
	SM_VEC(struct sm_named_frame) frames; /* a location's are adjacent, innermost first */
	enum sm_unnamed_reason why_unnamed;   /* the common ones, which share a warning */
	const char *warning;		      /* anything else that went wrong, or NULL */
	SM_VEC(struct sm_symbols_from) sources;
	struct sm_arena arena;
};

void sm_names_free(struct sm_names *names);

/* Copies and demangles `symbol`, and appends `suffix`. `source` may be NULL. */
struct sm_error *sm_names_add_function(struct sm_names *names, const char *symbol,
				       const char *suffix, const char *source, uint32_t start_line,
				       uint32_t *ret);

/* Gives a location one frame, of a function known only by its symbol. */
struct sm_error *sm_names_add(struct sm_names *names, uint32_t location, const char *symbol,
			      const char *suffix);

/* Says where the names of a file, or of all if that is 0, were read. */
struct sm_error *sm_names_credit(struct sm_names *names, uint32_t file, const char *path);

/* Keeps only the first warning. */
SM_PRINTF(2, 3) struct sm_error *sm_names_warn(struct sm_names *names, const char *format, ...);

struct sm_error *sm_names_commit(const struct sm_names *names, struct sm_profile *profile);
