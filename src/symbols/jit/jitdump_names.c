#include "symbols/jit/jitdump_names.h"

#include "base/file.h"
#include "record/jitdump.h"

static uint64_t position_of(const struct sm_location_batch *batch, size_t index)
{
	return batch->profile->locations.items[batch->locations[index]].key.position;
}

/* Node.js 20 can write freed memory in place of a file's name, which derails the list. */
static bool is_credible(struct sm_jit_line line, const struct sm_jit_code *code)
{
	for (const char *at = line.source; at && *at; at++)
		if ((uint8_t)*at < ' ')
			return false;
	return line.offset <= code->size;
}

/* The last line that starts at or before the offset. They need not be sorted. */
static struct sm_jit_line line_at(const struct sm_jitdump *dump, struct sm_jit_code code,
				  uint64_t offset)
{
	struct sm_jit_line best = { 0 };
	for (struct sm_jit_line line = { 0 }; sm_jit_next_line(dump, &code, &line);) {
		if (!is_credible(line, &code))
			return (struct sm_jit_line){ 0 };
		if (line.offset <= offset && line.offset >= best.offset && line.number)
			best = line;
	}
	return best;
}

static struct sm_error *name_location(const struct sm_jitdump *dump, const struct sm_jit_code *code,
				      bool with_lines, size_t index,
				      struct sm_location_batch *batch)
{
	struct sm_jit_line line = { 0 };
	if (with_lines)
		line = line_at(dump, *code, position_of(batch, index) - code->position);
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
	struct stat status;
	SM_GUARD(sm_jitdump_close)
	struct sm_jitdump dump = { .fd = sm_open_regular(path, &status) };
	if (dump.fd >= 0)
		SM_TRY(sm_jitdump_open(dump.fd, path, &dump));
	if (!dump.source)
		return sm_names_warn(&batch->names, "%s was removed while it was being read", path);

	/* Both the locations and the pieces of code are in the order of the file. */
	for (size_t next = 0; next < batch->count;) {
		struct sm_jit_code code;
		SM_TRY(sm_jitdump_next(&dump, &code));
		if (!code.size)
			break;
		for (; !code.moved && next < batch->count &&
		       position_of(batch, next) < code.position + code.size;
		     next++)
			if (position_of(batch, next) >= code.position && *code.name)
				SM_TRY(name_location(&dump, &code, with_lines, next, batch));
	}
	return NULL;
}
