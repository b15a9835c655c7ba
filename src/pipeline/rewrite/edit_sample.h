#pragma once

#include "pipeline/rewrite/editor.h"

/* Each changes `record`, or drops it. */
struct sm_error *sm_edit_sample(struct sm_editor *editor, struct sm_record *record);
struct sm_error *sm_edit_deferred_chain(struct sm_editor *editor, struct sm_record *record);
