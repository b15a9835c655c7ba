/* Flame graphs: a call tree of functions, as an interactive page or as a still picture. */
#pragma once

#include "base/sink.h"
#include "profile/comparison.h"
#include "profile/tree.h"

struct sm_flame_frame {
	struct sm_flame_key {
		sm_string name, binary, source;
		uint16_t kind, is_inlined;
	} key;
	sm_string binary, source; /* those of the key; or in a comparison, the first that it had */
	uint32_t line;
	uint16_t kind;
};

/* All zeros is a new one. */
struct sm_flame {
	struct sm_strings strings;
	SM_TABLE(struct sm_flame_frame) frames;
	struct sm_tree tree;
	struct sm_ids nodes, baseline_nodes; /* by stack */
	struct sm_comparison sides;	     /* if there is a baseline */
	const struct sm_profile *adding;
	bool matches_by_name;
};

struct sm_error *sm_flame_build(const struct sm_profile *profile, const struct sm_write_opts *opts,
				struct sm_flame *ret);
void sm_flame_free(struct sm_flame *flame);

const char *sm_flame_title(const struct sm_profile *profile, const struct sm_write_opts *opts);

struct sm_error *sm_write_html(const struct sm_profile *profile, const struct sm_value_view *view,
			       const struct sm_write_opts *opts, struct sm_sink *sink);
struct sm_error *sm_write_svg(const struct sm_profile *profile, const struct sm_value_view *view,
			      const struct sm_write_opts *opts, struct sm_sink *sink);
