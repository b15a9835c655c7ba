/*
 * What one source of names says about the places that it was asked for. It knows no profile: the
 * asker numbers the places.
 */
#pragma once

#include "profile/code.h"

struct sm_function_name {
	const char *name, *system_name;
	const char *source; /* NULL if unknown */
	uint32_t start_line;
};

struct sm_function_names {
	SM_VEC_FIELDS(struct sm_function_name);
};

struct sm_named_frame {
	uint32_t place;
	uint32_t line;
	uint32_t function; /* in `functions` */
};

/* Set the first two members, and leave the rest zero. */
struct sm_names {
	const char *subject; /* the file, for messages */
	size_t place_count;

	struct sm_function_names functions;
	SM_VEC(struct sm_named_frame) frames; /* a place's are adjacent, innermost first */
	const char *read_from;		      /* the path that gave them, or NULL */
	enum sm_unnamed_reason why_unnamed;   /* the common ones, which share a warning */
	bool lacks_build_id;		      /* so no cure that goes by one can help */
	const char *warning;		      /* anything else that went wrong, or NULL */
	struct sm_arena arena;
};

void sm_names_free(struct sm_names *names);

/* Copies and demangles `symbol`, and appends `suffix`. `source` may be NULL. */
struct sm_error *sm_names_add_function(struct sm_names *names, const char *symbol,
				       const char *suffix, const char *source, uint32_t start_line,
				       uint32_t *ret);
/* The same for many, in order. Their `name` is not read. */
struct sm_error *sm_names_add_functions(struct sm_names *names,
					const struct sm_function_names *functions,
					unsigned threads);
/* Gives a place one frame, of a function known only by its symbol. */
struct sm_error *sm_names_add(struct sm_names *names, uint32_t place, const char *symbol,
			      const char *suffix);
/* Sets `read_from` to a copy. */
struct sm_error *sm_names_credit(struct sm_names *names, const char *path);
/* Keeps only the first warning. */
SM_PRINTF(2, 3) struct sm_error *sm_names_warn(struct sm_names *names, const char *format, ...);

/* How many frames, from `first` on, belong to its place. */
static inline size_t sm_names_depth(const struct sm_names *names, size_t first)
{
	size_t end = first + 1;
	while (end < names->frames.count &&
	       names->frames.items[end].place == names->frames.items[first].place)
		end++;
	return end - first;
}
