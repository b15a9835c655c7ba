/* Opening the recording in an archive, with the reader of its own format. */
#pragma once

#include "record/reader.h"

/* Takes `source` over, also on failure. The recording gets the archive's bundle. */
struct sm_error *sm_open_archived(struct sm_source *source, const struct sm_callbacks *callbacks,
				  struct sm_record_reader **ret);
