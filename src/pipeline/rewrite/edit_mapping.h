#pragma once

#include "pipeline/rewrite/editor.h"

/* Changes `record`, or drops it. */
struct sm_error *sm_edit_mapping(struct sm_editor *editor, struct sm_record *record);

/* The next mapping of a JIT function that is due. Its `data` is NULL if there is none. */
struct sm_error *sm_edit_jit_function(struct sm_editor *editor, struct sm_record *ret);
