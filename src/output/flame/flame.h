/* Flame graphs: a call tree of functions, as an interactive page or as a still picture. */
#pragma once

#include "base/sink.h"
#include "profile/comparison.h"
#include "profile/tree.h"

/* A function, as a box shows it. */
struct sm_flame_frame {
	struct sm_flame_key {
		sm_string name, binary, source;
		uint16_t kind, is_inlined;
	} key;
	/* Those of the key; or in a comparison, the first that it had. A function that had
	 * several names goes by what they have in common. */
	sm_string name, binary, source;
	uint32_t line;
	uint16_t kind;
};

/* A place in a function. */
struct sm_flame_site {
	struct sm_site_key {
		uint32_t frame;
		uint32_t line;		       /* 0 if it is not known, or not kept */
		uint32_t instruction_plus_one; /* likewise */
	} key;
};

/* Set the first group of members, and leave the others zero. */
struct sm_flame {
	bool keeps_lines;
	struct sm_ids instructions_plus_one; /* by location; may be empty */

	struct sm_strings strings;
	SM_TABLE(struct sm_flame_frame) frames;
	SM_TABLE(struct sm_flame_site) sites;
	struct sm_tree tree;		     /* its frames are sites */
	struct sm_ids nodes, baseline_nodes; /* by stack */
	struct sm_comparison sides;	     /* if there is a baseline */
	const char *title;
};

struct sm_error *sm_flame_build(const struct sm_profile *profile, const struct sm_write_opts *opts,
				struct sm_flame *ret);
void sm_flame_free(struct sm_flame *flame);

/* Of any node but the root. */
static inline const struct sm_flame_frame *sm_flame_frame_of(const struct sm_flame *flame,
							     uint32_t node)
{
	return &flame->frames
			.items[flame->sites.items[flame->tree.items[node].key.frame].key.frame];
}

struct sm_error *sm_write_html(const struct sm_profile *profile, const struct sm_value_view *view,
			       const struct sm_write_opts *opts, struct sm_sink *sink);
struct sm_error *sm_write_svg(const struct sm_profile *profile, const struct sm_value_view *view,
			      const struct sm_write_opts *opts, struct sm_sink *sink);
