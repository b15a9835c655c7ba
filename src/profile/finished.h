/* What the readers of finished profiles share. */
#pragma once

#include "profile/profile.h"

struct sm_admission {
	/* Gives the context of the samples that have these labels, or UINT32_MAX to leave them out.
	 */
	struct sm_error *(*admit)(struct sm_admission *self, const struct sm_label *labels,
				  size_t count, uint32_t *ret);
	const struct sm_callbacks *callbacks;
	bool drops_lost;
};

/* The marker of that name, or SM_MARKER_COUNT. */
enum sm_marker sm_marker_named(const struct sm_profile *profile, sm_string name);

/* A mapping for the locations that came with none. */
struct sm_error *sm_add_nameless_mapping(struct sm_profile *profile, uint32_t *ret);
