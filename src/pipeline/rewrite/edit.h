/* What becomes of each record. */
#pragma once

#include "pipeline/rewrite/editor.h"

/* Gives what to write for the replay's record, or one whose `data` is NULL. */
struct sm_error *sm_edit(struct sm_editor *editor, struct sm_record *ret);

/* Then gives the records that are added after it, until one's `data` is NULL. */
struct sm_error *sm_edit_more(struct sm_editor *editor, struct sm_record *ret);
