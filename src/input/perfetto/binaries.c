#include "input/perfetto/binaries.h"

#include "base/callbacks.h"
#include "base/parallel.h"
#include "base/text.h"
#include "symbols/android/art.h"
#include "symbols/android/recorded_names.h"
#include "symbols/find/downloads.h"
#include "symbols/names/unnamed.h"

enum {
	TEXT_BUILD_ID_SIZE = 33, /* Chrome's, which is no ELF build id */
	SHORTEST_BUILD_ID = 2,
};

struct asked_binary {
	struct asked_key {
		sm_string build_id, path; /* the path only if there is no build id */
	} key;
	struct sm_binary_question question; /* its places are frames */
};

struct inquiry {
	struct sm_trace *trace;
	struct sm_symbolizer *symbolizer;
	const struct sm_callbacks *callbacks;
	SM_TABLE(struct asked_binary) binaries;
	struct sm_strings build_ids;
};

static void free_inquiry(struct inquiry *self)
{
	sm_for_each(binary, &self->binaries)
		sm_binary_question_free(&binary->question);
	sm_table_free(&self->binaries);
	sm_strings_free(&self->build_ids);
}

static struct sm_error *intern_hex(struct sm_strings *strings, struct sm_text bytes, sm_string *ret)
{
	SM_AUTO_FREE char *hex = malloc(2 * bytes.length + 1);
	SM_TRY_ALLOC(hex);
	sm_to_hex((const uint8_t *)bytes.chars, bytes.length, hex);
	return sm_strings_intern(strings, sm_text_of(hex), ret);
}

struct sm_error *sm_trace_build_id(const struct sm_trace *trace, sm_string raw,
				   struct sm_profile *profile, sm_string *ret)
{
	struct sm_text id = sm_strings_get(&trace->strings, raw);
	return id.length == TEXT_BUILD_ID_SIZE ? sm_strings_intern(&profile->strings, id, ret)
					       : intern_hex(&profile->strings, id, ret);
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

static struct sm_error *add_path(struct sm_paths *paths, const char *path)
{
	sm_for_each(known, paths)
		if (*known == path)
			return NULL;
	SM_TRY_ALLOC(sm_vec_push(paths, path));
	return NULL;
}

/* An APK's library is looked for on its own, so offsets count from the start of the ELF image. */
static struct sm_error *ask(struct inquiry *self, uint32_t id)
{
	const struct sm_trace *trace = self->trace;
	const struct sm_trace_frame_key *frame = &trace->frames.items[id].key;
	const struct sm_trace_mapping_key *mapped = &trace->mappings.items[frame->mapping].key;
	struct sm_text build_id = sm_strings_get(&trace->strings, mapped->build_id);
	build_id.length = SM_MIN(build_id.length, (size_t)SM_BUILD_ID_SIZE);

	struct asked_key key = { .path = build_id.length ? 0 : mapped->path };
	SM_TRY(intern_hex(&self->build_ids, build_id, &key.build_id));
	struct asked_binary *binary = sm_table_put(&self->binaries, &key);
	SM_TRY_ALLOC(binary);
	binary->question.build_id = sm_strings_get(&self->build_ids, key.build_id).chars;
	SM_TRY(add_path(&binary->question.paths, sm_trace_string(trace, mapped->path)));
	struct sm_code_offset offset = { frame->pc - mapped->load_bias,
					 mapped->offset - mapped->elf_offset,
					 mapped->end - mapped->start, id };
	SM_TRY_ALLOC(sm_vec_push(&binary->question.offsets, offset));
	return NULL;
}

static struct sm_error *download(void *context, struct sm_work work)
{
	struct inquiry *self = context;
	return sm_symbolizer_download(self->symbolizer, &self->binaries.items[work.index].question);
}

static struct sm_error *answer(void *context, struct sm_work work)
{
	struct inquiry *self = context;
	struct sm_binary_question *question = &self->binaries.items[work.index].question;
	if (work.worker == 0)
		SM_TRY(sm_progress(self->callbacks, SM_STAGE_NAMING, work.index,
				   self->binaries.count));
	SM_TRY(sm_symbolizer_answer(self->symbolizer, question));
	return sm_art_code_of(question->answer.subject, SM_AS_SIMPLEPERF) == SM_ART_COMPILED
		       ? sm_restore_java_names(&(struct sm_proguard){ 0 }, &question->answer)
		       : NULL;
}

static struct sm_error *take_line(struct sm_trace *trace, const struct sm_names *names,
				  const struct sm_named_frame *frame)
{
	const struct sm_function_name *function = &names->functions.items[frame->function];
	struct sm_named_line line = { { .start_line = function->start_line }, frame->line };
	SM_TRY(sm_strings_intern(&trace->strings, sm_text_of(function->name), &line.function.name));
	SM_TRY(sm_strings_intern(&trace->strings, sm_text_of(function->system_name),
				 &line.function.system_name));
	if (function->source)
		SM_TRY(sm_strings_intern(&trace->strings, sm_text_of(function->source),
					 &line.function.source));
	SM_TRY_ALLOC(sm_vec_push(&trace->lines, line));
	return NULL;
}

static struct sm_error *take_answer(struct sm_trace *trace, const struct sm_names *names)
{
	for (size_t first = 0, depth; first < names->frames.count; first += depth) {
		const struct sm_named_frame *lines = &names->frames.items[first];
		const struct sm_trace_frame_key *frame = &trace->frames.items[lines->place].key;
		depth = sm_names_depth(names, first);
		/* A recorded name gives way only to more than a name. */
		if (!*names->functions.items[lines->function].system_name ||
		    (frame->name && !lines->line))
			continue;

		struct sm_trace_symbol_key key = symbol_key(trace, frame);
		struct sm_trace_symbol *symbol = sm_table_put(&trace->symbols, &key);
		SM_TRY_ALLOC(symbol);
		symbol->first_line = (uint32_t)trace->lines.count;
		symbol->line_count = (uint32_t)depth;
		for (size_t i = 0; i < depth; i++)
			SM_TRY(take_line(trace, names, &lines[i]));
	}
	return NULL;
}

/* A thread that starts a long question last leaves the others idle. */
static int longest_first(const void *left, const void *right)
{
	const struct sm_code_offsets *a = &((const struct asked_binary *)left)->question.offsets,
				     *b = &((const struct asked_binary *)right)->question.offsets;
	return a->count != b->count ? SM_COMPARE(b->count, a->count)
				    : SM_COMPARE(a->items->place, b->items->place);
}

static struct sm_error *inquire(struct sm_trace *trace, const struct sm_ids *frames,
				struct sm_symbolizer *symbolizer,
				const struct sm_convert_opts *opts, bool warns)
{
	SM_GUARD(free_inquiry) struct inquiry self = { trace, symbolizer, opts->callbacks };
	SM_AUTO_VEC struct sm_names_list answers = { 0 };

	sm_for_each(frame, frames)
		SM_TRY(ask(&self, *frame));
	sm_vec_sort(&self.binaries, longest_first);
	SM_TRY(sm_download_side_by_side(symbolizer->search, opts->callbacks,
					&(struct sm_job){ self.binaries.count, &self, download }));
	SM_TRY(sm_parallel(opts->threads, &(struct sm_job){ self.binaries.count, &self, answer }));
	sm_for_each(binary, &self.binaries) {
		SM_TRY(take_answer(trace, &binary->question.answer));
		SM_TRY_ALLOC(sm_vec_push(&answers, &binary->question.answer));
	}
	if (!warns || !answers.count)
		return NULL;
	SM_TRY(sm_debuginfod_warn(symbolizer->search->debuginfod, opts->callbacks));
	return sm_warn_of_unnamed(&answers, opts->callbacks);
}

struct sm_error *sm_trace_symbolize(struct sm_trace *trace, struct sm_symbolizer *symbolizer,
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
	SM_TRY(inquire(trace, &needed, symbolizer, opts, true));
	return opts->symbols == SM_SYMBOLS_LINES ? inquire(trace, &welcome, symbolizer, opts, false)
						 : NULL;
}
