#pragma once

#include "pipeline/rewrite/editor.h"

/* Changes `record`, or drops it. */
struct sm_error *sm_edit_mapping(struct sm_editor *editor, struct sm_record *record);
