#include "listing/notes.h"

#include "listing/format.h"

static struct sm_error *add(struct sm_listing *listing, const char *note)
{
	SM_TRY_ALLOC(note && sm_vec_push(&listing->notes, note));
	return NULL;
}

static const char *cure_for_lines(enum sm_file_kind kind)
{
	if (kind == SM_FILE_KERNEL)
		return "No lines: give the kernel's image, with its debug information, with --vmlinux.";
	if (kind == SM_FILE_REGULAR || kind == SM_FILE_MODULE)
		return "No lines: compile with -g, or give the folder of the debug file with --symdir.";
	return "No lines were recorded for this code.";
}

static struct sm_error *note_source(struct sm_listing *listing, const struct sm_source_file *file,
				    struct sm_arena *arena)
{
	if (file->state == SM_SOURCE_MISSING)
		return add(
			listing,
			sm_arena_format(
				arena,
				"%s was not found: give --source-dir DIR or --source-map FROM=TO.",
				file->path));
	bool has_changed = file->state == SM_SOURCE_CHANGED;
	return add(listing,
		   sm_arena_format(arena, "%s %s: the values may stand beside the wrong text.",
				   file->found_at,
				   has_changed ? "has changed since it was compiled"
					       : "is newer than the code, and may have changed"));
}

/* Inlined code comes from many headers, and one note about missing ones is enough. */
static struct sm_error *note_sources(struct sm_listing *listing, struct sm_arena *arena)
{
	SM_AUTO_VEC SM_VEC(const struct sm_source_file *) noted = { 0 };
	bool noted_missing = false;
	sm_for_each(line, &listing->lines) {
		const struct sm_source_file *file = line->at.file;
		if (!file || file->state == SM_SOURCE_UNREAD || file->state == SM_SOURCE_FOUND)
			continue;
		bool is_news = file->state != SM_SOURCE_MISSING || !noted_missing;
		sm_for_each(other, &noted)
			is_news &= *other != file;
		if (!is_news)
			continue;
		noted_missing |= file->state == SM_SOURCE_MISSING;
		SM_TRY_ALLOC(sm_vec_push(&noted, file));
		SM_TRY(note_source(listing, file, arena));
	}
	return NULL;
}

struct sm_error *sm_add_notes(struct sm_listing *listing, enum sm_file_kind kind,
			      const char *obstacle, struct sm_arena *arena)
{
	bool has_lines = false;
	sm_for_each(line, &listing->lines)
		has_lines |= line->at.number != 0;
	if (!has_lines) {
		listing->lines.count = 0;
		SM_TRY(add(listing, cure_for_lines(kind)));
	}
	SM_TRY(note_sources(listing, arena));
	return obstacle ? add(listing, sm_arena_format(arena, "No instructions: %s.", obstacle))
			: NULL;
}
