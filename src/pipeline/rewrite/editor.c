#include "pipeline/rewrite/editor.h"

void sm_editor_free(struct sm_editor *editor)
{
	sm_packer_free(&editor->packer);
	sm_vec_free(&editor->copy);
	sm_vec_free(&editor->chain);
	sm_vec_free(&editor->branches);
	sm_table_free(&editor->gaps);
}

struct sm_view sm_editor_view(const struct sm_editor *editor, const struct sm_sample_id *id)
{
	return sm_shared_view(&editor->replay->reading->shared, id, editor->replay->when);
}
