/* What diff prints. */
#pragma once

#include "base/print.h"
#include "profile/verdict.h"

/* As a table, CSV or JSON. Running out of memory shows in `out`, here and below. */
void sm_put_changes(struct sm_packer *out, const struct sm_changes *changes,
		    const struct sm_judgement *judgement);
void sm_put_changes_as_markdown(struct sm_packer *out, const struct sm_changes *changes,
				const struct sm_judgement *judgement);
