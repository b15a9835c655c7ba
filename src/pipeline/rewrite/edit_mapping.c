/* A mapping is written as the machine placed it: its repairs need neighbours that may be gone. */
#include "pipeline/rewrite/edit_mapping.h"
#include "process/path.h"
#include "record/encode.h"

static struct sm_error *end_record(struct sm_editor *editor, struct sm_record *record)
{
	const struct sm_events *events = &editor->replay->reading->scanner.reader->recording.events;
	struct sm_sample_id id = sm_decode_sample_id(events, &editor->replay->record);
	sm_encode_sample_id(&editor->packer, id.event, &id);
	return sm_record_end(&editor->packer, record);
}

static struct sm_error *move_ksymbol(struct sm_editor *editor, const struct sm_new_place *place,
				     struct sm_record *record)
{
	struct sm_ksymbol symbol;
	SM_TRY(sm_decode_ksymbol(record, &symbol));
	symbol.address = place->start;
	sm_record_begin(&editor->packer, record->type, record->misc);
	sm_encode_ksymbol(&editor->packer, &symbol);
	return end_record(editor, record);
}

static struct sm_error *move_mmap(struct sm_editor *editor, const struct sm_file *file,
				  const struct sm_new_place *place, struct sm_record *record)
{
	const struct sm_profile *profile = editor->replay->reading->draft->profile;
	struct sm_text path = sm_strings_get(&profile->strings, file->key.path);
	struct sm_mmap mmap;
	SM_TRY(sm_decode_mmap(record, &mmap));
	if (file->jit_function && !editor->opts->remap)
		return NULL;
	if (mmap.path.length != path.length ||
	    memcmp(mmap.path.chars, path.chars, path.length) != 0) {
		mmap.inode = file->inode;
		mmap.inode_generation = file->inode_generation;
	} else if (!editor->opts->remap && mmap.start == place->start) {
		return NULL;
	}
	mmap.path = place->lost_anchor ? sm_text_of(SM_KERNEL_NAME "_moved") : path;
	mmap.start = place->start;
	mmap.length = place->length;
	mmap.offset = place->offset;
	sm_record_begin(&editor->packer, record->type, record->misc);
	sm_encode_mmap(&editor->packer, record->type, &mmap);
	return end_record(editor, record);
}

/* While stack copies stay, any of a process's mappings may turn out to be needed. */
static bool may_be_discarded(const struct sm_editor *editor, const struct sm_file *file)
{
	sm_for_each(event, &editor->plan->result.events)
		if (sm_event_copies_stack(event) && !sm_kind_is_kernel(file->key.kind))
			return false;
	return editor->opts->discard_unused;
}

struct sm_error *sm_edit_mapping(struct sm_editor *editor, struct sm_record *record)
{
	const struct sm_machine *machine = &editor->replay->reading->shared.machine;
	const struct sm_extent *placed = &machine->latest;
	struct sm_layout *layout = editor->mover->layout;
	bool remaps = editor->opts->remap;
	if (!remaps && !editor->opts->discard_unused)
		return NULL;
	if (!editor->replay->placed_mapping) {
		record->data = remaps ? NULL : record->data;
		return NULL;
	}
	if (editor->mover->surveys)
		return sm_layout_note(layout, placed);

	const struct sm_file *file = sm_file_of(machine->profile, placed->mapping);
	SM_TRY(sm_layout_check(layout, placed, record->file));
	if (!layout->by_placement.items[placed->placement].is_touched &&
	    may_be_discarded(editor, file)) {
		record->data = NULL;
		return NULL;
	}
	if (!remaps) {
		const struct sm_mapping *mapping =
			&machine->profile->mappings.items[placed->mapping];
		struct sm_new_place same = { .start = placed->start,
					     .length = mapping->key.length,
					     .offset = mapping->offset };
		return sm_kind_is_kernel(file->key.kind) ? NULL
							 : move_mmap(editor, file, &same, record);
	}
	SM_TRY(sm_layout_place(layout, machine->profile, placed, record->file));
	const struct sm_new_place *place = &layout->by_mapping.items[placed->mapping];
	return record->type == SM_RECORD_KSYMBOL ? move_ksymbol(editor, place, record)
						 : move_mmap(editor, file, place, record);
}

struct sm_error *sm_edit_jit_function(struct sm_editor *editor, struct sm_record *ret)
{
	const struct sm_jit_names *names = editor->mover->jit_names;
	const struct sm_record *cause = &editor->replay->record;
	ret->data = NULL;
	if (!names || editor->jit_functions_given == names->functions.count ||
	    (cause->type != SM_RECORD_MMAP && cause->type != SM_RECORD_MMAP2))
		return NULL;
	/* A file of JIT code is one process's, and is added by that one's first record of it. */
	const struct sm_jit_function *function =
		&names->functions.items[editor->jit_functions_given];
	if (function->file >= editor->mover->profile->files.count)
		return NULL;
	editor->jit_functions_given++;

	struct sm_mmap memory;
	SM_TRY(sm_decode_mmap(cause, &memory));
	*ret = *cause;
	sm_record_begin(&editor->packer, cause->type, SM_MODE_USER);
	sm_encode_mmap(&editor->packer, cause->type,
		       &(struct sm_mmap){ memory.pid, memory.tid, function->start, function->length,
					  .protection = SM_PROTECTION_READ | SM_PROTECTION_EXECUTE,
					  .path = sm_text_of(function->path) });
	return end_record(editor, ret);
}
