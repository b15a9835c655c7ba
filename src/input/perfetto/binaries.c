/*
 * The symbolizer names the locations of a profile, so the frames go into a scratch one. They
 * cannot wait for the real profile's turn, because tags and deobfuscation build on their names.
 */
#include "input/perfetto/binaries.h"

#include "base/text.h"
#include "symbols/symbolize.h"

enum {
	TEXT_BUILD_ID_SIZE = 33, /* Chrome's, which is no ELF build id */
	SHORTEST_BUILD_ID = 2,
};

struct question {
	uint32_t frame, location;
};

struct inquiry {
	struct sm_profile *profile;
	struct sm_binaries binaries;
	SM_VEC(struct question) questions;
};

static void free_inquiry(struct inquiry *inquiry)
{
	sm_binaries_free(&inquiry->binaries);
	sm_profile_free(inquiry->profile);
	sm_vec_free(&inquiry->questions);
}

static struct sm_error *intern_hex(struct sm_profile *profile, struct sm_text bytes, sm_string *ret)
{
	SM_AUTO_FREE char *hex = malloc(2 * bytes.length + 1);
	SM_TRY_ALLOC(hex);
	sm_to_hex((const uint8_t *)bytes.chars, bytes.length, hex);
	return sm_intern(profile, hex, ret);
}

struct sm_error *sm_trace_build_id(const struct sm_trace *trace, sm_string raw,
				   struct sm_profile *profile, sm_string *ret)
{
	struct sm_text id = sm_strings_get(&trace->strings, raw);
	return id.length == TEXT_BUILD_ID_SIZE ? sm_strings_intern(&profile->strings, id, ret)
					       : intern_hex(profile, id, ret);
}

static struct sm_trace_symbol_key symbol_key(const struct sm_trace *trace,
					     const struct sm_trace_frame_key *frame)
{
	const struct sm_trace_mapping_key *mapping = &trace->mappings.items[frame->mapping].key;
	return (struct sm_trace_symbol_key){ mapping->path, mapping->build_id, frame->pc };
}

/* Without a build id, only the user can say that a file is the one that ran. */
static bool is_open_question(const struct sm_trace *trace, const struct sm_trace_frame_key *frame,
			     const struct sm_convert_opts *opts)
{
	struct sm_trace_symbol_key key = symbol_key(trace, frame);
	size_t id_size = sm_strings_get(&trace->strings, key.build_id).length;
	bool is_known_file = id_size ? id_size >= SHORTEST_BUILD_ID && id_size != TEXT_BUILD_ID_SIZE
				     : opts->symfs && key.path;
	return is_known_file && frame->role == SM_FRAME_CODE && frame->pc && !frame->line &&
	       !sm_table_find(&trace->symbols, &key);
}

/* An APK's library is looked for on its own, so offsets count from the start of the ELF image. */
static struct sm_error *ask(struct inquiry *inquiry, const struct sm_trace *trace, uint32_t id)
{
	struct sm_profile *profile = inquiry->profile;
	const struct sm_trace_frame_key *frame = &trace->frames.items[id].key;
	const struct sm_trace_mapping_key *mapped = &trace->mappings.items[frame->mapping].key;
	struct sm_text build_id = sm_strings_get(&trace->strings, mapped->build_id);
	build_id.length = SM_MIN(build_id.length, (size_t)SM_BUILD_ID_SIZE);

	struct sm_file_key key = { .kind = SM_FILE_REGULAR };
	SM_TRY(sm_intern(profile, sm_trace_string(trace, mapped->path), &key.path));
	SM_TRY(intern_hex(profile, build_id, &key.build_id));
	const struct sm_file *file = sm_table_put(&profile->files, &key);
	SM_TRY_ALLOC(file);

	struct question question = { .frame = id };
	uint32_t mapping;
	SM_TRY(sm_profile_add_mapping(profile, sm_table_id(&profile->files, file), mapped->start,
				      mapped->end - mapped->start,
				      mapped->offset - mapped->elf_offset, &mapping));
	SM_TRY(sm_profile_add_location(profile, mapping, frame->pc - mapped->load_bias,
				       &question.location));
	SM_TRY_ALLOC(sm_vec_push(&inquiry->questions, question));
	return NULL;
}

static struct sm_error *copy_string(struct sm_trace *trace, const struct sm_profile *profile,
				    sm_string *id)
{
	return sm_strings_intern(&trace->strings, sm_strings_get(&profile->strings, *id), id);
}

static struct sm_error *take_answer(struct sm_trace *trace, const struct sm_profile *profile,
				    struct question question)
{
	const struct sm_trace_frame_key *frame = &trace->frames.items[question.frame].key;
	const struct sm_location *location = &profile->locations.items[question.location];
	const struct sm_line *lines = &profile->lines.items[location->first_line];
	/* A recorded name gives way only to more than a name. */
	if (!sm_function_at(profile, location, 0)->system_name || (frame->name && !lines->number))
		return NULL;

	struct sm_trace_symbol_key key = symbol_key(trace, frame);
	struct sm_trace_symbol *symbol = sm_table_put(&trace->symbols, &key);
	SM_TRY_ALLOC(symbol);
	symbol->first_line = (uint32_t)trace->lines.count;
	symbol->line_count = location->line_count;
	for (uint32_t i = 0; i < location->line_count; i++) {
		struct sm_named_line line = { *sm_function_at(profile, location, i),
					      lines[i].number };
		SM_TRY(copy_string(trace, profile, &line.function.name));
		SM_TRY(copy_string(trace, profile, &line.function.system_name));
		SM_TRY(copy_string(trace, profile, &line.function.source));
		SM_TRY_ALLOC(sm_vec_push(&trace->lines, line));
	}
	return NULL;
}

static struct sm_error *inquire(struct sm_trace *trace, const struct sm_ids *frames,
				const struct sm_search *search, const struct sm_convert_opts *opts)
{
	SM_GUARD(free_inquiry) struct inquiry inquiry = { .binaries.search = search };
	struct sm_origin origin = { 0 };
	if (!frames->count)
		return NULL;
	SM_TRY(sm_profile_new(&inquiry.profile));
	/* No kernel has this release, so a file here is never trusted for its path alone. */
	SM_TRY(sm_intern(inquiry.profile, "unknown", &origin.release));
	SM_TRY_ALLOC(sm_vec_push(&inquiry.profile->origins, origin));

	sm_for_each(frame, frames)
		SM_TRY(ask(&inquiry, trace, *frame));
	SM_TRY(sm_symbolize(inquiry.profile, &inquiry.binaries, &(struct sm_recorded_names){ 0 },
			    opts));
	sm_for_each(question, &inquiry.questions)
		SM_TRY(take_answer(trace, inquiry.profile, *question));
	return NULL;
}

struct sm_error *sm_trace_symbolize(struct sm_trace *trace, const struct sm_search *search,
				    const struct sm_convert_opts *opts)
{
	SM_AUTO_FREE bool *lacks_names =
		sm_new_array(sm_strings_count(&trace->strings), sizeof(bool));
	SM_TRY_ALLOC(lacks_names);
	sm_for_each(frame, &trace->frames)
		if (!frame->key.name && is_open_question(trace, &frame->key, opts))
			lacks_names[symbol_key(trace, &frame->key).path] = true;

	/* A file whose frames all came with names could add lines, but is not missed. */
	SM_AUTO_VEC struct sm_ids needed = { 0 };
	SM_AUTO_VEC struct sm_ids welcome = { 0 };
	sm_for_each(frame, &trace->frames) {
		struct sm_ids *list =
			lacks_names[symbol_key(trace, &frame->key).path] ? &needed : &welcome;
		if (is_open_question(trace, &frame->key, opts))
			SM_TRY_ALLOC(sm_vec_push(list, sm_table_id(&trace->frames, frame)));
	}
	SM_TRY(inquire(trace, &needed, search, opts));

	struct sm_callbacks silent = *opts->callbacks;
	struct sm_convert_opts quiet = *opts;
	silent.warning = NULL;
	quiet.callbacks = &silent;
	return opts->symbols == SM_SYMBOLS_LINES ? inquire(trace, &welcome, search, &quiet) : NULL;
}
