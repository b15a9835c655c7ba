/* Taking in a finished profile. */
#pragma once

#include "base/source.h"
#include "pipeline/draft/draft.h"
#include "profile/finished.h"

typedef struct sm_error *sm_profile_reader(struct sm_source *source, struct sm_builder *builder);

/* The draft must be empty. */
struct sm_error *sm_import_profile(struct sm_draft *draft, struct sm_source *source,
				   sm_profile_reader *read);
