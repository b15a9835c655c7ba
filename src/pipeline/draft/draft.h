/* A profile that is still being filled, with all that holds its ids. One thread owns it. */
#pragma once

#include "pipeline/draft/setup.h"
#include "profile/builder.h"
#include "symbols/android/recorded_names.h"
#include "unwind/tables.h"

struct sm_draft {
	const struct sm_setup *setup;
	struct sm_convert_opts opts; /* the setup's; the owner may change callbacks and threads */
	struct sm_profile *profile;
	struct sm_builder builder;
	struct sm_binaries binaries;
	struct sm_unwind_tables unwind_tables;
	struct sm_recorded_names recorded;
	bool is_merged;
	bool had_samples; /* before the filters, which have not said so yet */
};

/* `ret` must not move. Free it whether or not this succeeds; all zeros can be freed too. */
struct sm_error *sm_draft_init(const struct sm_setup *setup, struct sm_draft *ret);
void sm_draft_free(struct sm_draft *draft);

/* Gives every location its lines. No input can follow. */
struct sm_error *sm_draft_name(struct sm_draft *draft);
/* Names, filters and seals a draft that has all its inputs, and takes its profile. */
struct sm_error *sm_draft_finish(struct sm_draft *draft, struct sm_profile **ret);
