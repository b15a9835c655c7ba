#include "symbols/jit/jitdump_names.h"

#include "symbols/jit/jitdump_lines.h"

static uint64_t position_of(const struct sm_location_batch *batch, size_t index)
{
	return batch->profile->locations.items[batch->locations[index]].key.position;
}

static size_t skip_to(const struct sm_location_batch *batch, size_t index, uint64_t position)
{
	while (index < batch->count && position_of(batch, index) < position)
		index++;
	return index;
}

static struct sm_error *name_location(const struct sm_jit_code *code,
				      const struct sm_jit_lines *lines, size_t index,
				      struct sm_location_batch *batch)
{
	struct sm_jit_line line = sm_jit_line_at(lines, position_of(batch, index) - code->position);
	if (!line.source)
		return sm_names_add(&batch->names, batch->locations[index], code->name, "");
	struct sm_named_frame frame = { .place = batch->locations[index], .line = line.number };
	SM_TRY(sm_names_add_function(&batch->names, code->name, "", line.source, 0,
				     &frame.function));
	SM_TRY_ALLOC(sm_vec_push(&batch->names.frames, frame));
	return NULL;
}

struct sm_error *sm_name_from_jitdump(const struct sm_binaries *binaries,
				      struct sm_location_batch *batch)
{
	const struct sm_profile *profile = batch->profile;
	const char *path = sm_string_of(profile, sm_file_of_batch(batch)->found_at);
	bool with_lines = binaries->search->symbols == SM_SYMBOLS_LINES;
	SM_TRY(sm_names_credit(&batch->names, path));
	SM_GUARD(sm_jitdump_close) struct sm_jitdump dump;
	SM_TRY(sm_jitdump_open_path(sm_bundle_of(profile, sm_file_of_batch(batch)), path, &dump));
	if (!dump.source)
		return sm_names_warn(&batch->names, "%s was removed while it was being read", path);

	/* Both the locations and the pieces of code are in the order of the file. */
	SM_GUARD(sm_jit_lines_free) struct sm_jit_lines lines = { 0 };
	size_t garbled = 0;
	for (size_t next = 0; next < batch->count;) {
		struct sm_jit_code code;
		SM_TRY(sm_jitdump_next(&dump, &code));
		if (!code.size)
			break;
		if (code.moved)
			continue;
		code.line_count = with_lines ? code.line_count : 0;
		SM_TRY(sm_jit_lines_notice(&lines, &dump, &code));
		size_t first = next = skip_to(batch, next, code.position);
		next = skip_to(batch, next, code.position + code.size);
		if (first == next || !*code.name)
			continue;
		SM_TRY(sm_jit_lines_read(&lines, &dump, &code));
		garbled += code.line_count && !lines.count;
		for (size_t i = first; i < next; i++)
			SM_TRY(name_location(&code, &lines, i, batch));
	}
	if (!garbled)
		return NULL;
	return sm_names_warn(
		&batch->names,
		"%s: the line entries are garbled for %zu of its sampled pieces of code, which have names but no lines%s",
		path, garbled,
		dump.is_from_v8 ? "; Node.js 20 writes freed memory in place of file names" : "");
}
