/* Saying what a listing lacks or is unsure of, and the cure. */
#pragma once

#include "listing/model.h"

/* `obstacle` is why its instructions could not be decoded, or NULL. */
struct sm_error *sm_add_notes(struct sm_listing *listing, enum sm_file_kind kind,
			      const char *obstacle, struct sm_arena *arena);
