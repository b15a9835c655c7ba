#include "symbols/names/names.h"

#include "base/text.h"
#include "symbols/names/demangle.h"

void sm_names_free(struct sm_names *names)
{
	sm_vec_free(&names->functions);
	sm_vec_free(&names->frames);
	sm_vec_free(&names->sources);
	sm_arena_free(&names->arena);
}

static const char *join(struct sm_arena *arena, const char *text, const char *suffix)
{
	char *joined = sm_arena_alloc(arena, strlen(text) + strlen(suffix) + 1);
	if (joined)
		stpcpy(stpcpy(joined, text), suffix);
	return joined;
}

struct sm_error *sm_names_add_function(struct sm_names *names, const char *symbol,
				       const char *suffix, const char *source, uint32_t start_line,
				       uint32_t *ret)
{
	/* Without parameters, as perf shows them; the system name keeps overloads apart. */
	SM_AUTO_FREE char *demangled = NULL;
	SM_TRY(sm_demangle(symbol, false, &demangled));
	struct sm_function_name function = { .start_line = start_line };
	function.system_name = join(&names->arena, symbol, suffix);
	function.name = demangled ? join(&names->arena, demangled, suffix) : function.system_name;
	SM_TRY_ALLOC(function.name && function.system_name);
	SM_TRY_ALLOC(!source || (function.source = join(&names->arena, source, "")));
	*ret = (uint32_t)names->functions.count;
	SM_TRY_ALLOC(sm_vec_push(&names->functions, function));
	return NULL;
}

/* Locations come in order, so those of one function follow each other. */
static bool repeats_last(const struct sm_names *names, const char *symbol, const char *suffix)
{
	const struct sm_function_name *last =
		names->functions.count ? sm_vec_last(&names->functions) : NULL;
	return last && !last->source && sm_starts_with(last->system_name, symbol) &&
	       strcmp(last->system_name + strlen(symbol), suffix) == 0;
}

struct sm_error *sm_names_add(struct sm_names *names, uint32_t location, const char *symbol,
			      const char *suffix)
{
	struct sm_named_frame frame = { .location = location,
					.function = (uint32_t)names->functions.count - 1 };
	if (!repeats_last(names, symbol, suffix))
		SM_TRY(sm_names_add_function(names, symbol, suffix, NULL, 0, &frame.function));
	SM_TRY_ALLOC(sm_vec_push(&names->frames, frame));
	return NULL;
}

struct sm_error *sm_names_credit(struct sm_names *names, uint32_t file, const char *path)
{
	struct sm_symbols_from source = { file, join(&names->arena, path, "") };
	SM_TRY_ALLOC(source.path && sm_vec_push(&names->sources, source));
	return NULL;
}

struct sm_error *sm_names_warn(struct sm_names *names, const char *format, ...)
{
	if (names->warning)
		return NULL;
	va_list args;
	va_start(args, format);
	SM_AUTO_FREE char *text = sm_vformat(format, args);
	va_end(args);
	SM_TRY_ALLOC(text && (names->warning = join(&names->arena, text, "")));
	return NULL;
}

static struct sm_error *commit_sources(const struct sm_names *names, struct sm_profile *profile)
{
	sm_string of_all = 0;
	sm_for_each(source, &names->sources)
		SM_TRY(sm_intern(profile, source->path,
				 source->file ? &profile->files.items[source->file].symbols_from
					      : &of_all));
	for (size_t i = 0; i < names->count; i++) {
		struct sm_file *file =
			&profile->files
				 .items[profile->locations.items[names->locations[i]].key.file];
		file->symbols_from = of_all ? of_all : file->symbols_from;
		file->why_unnamed = names->why_unnamed;
	}
	return NULL;
}

struct sm_error *sm_names_commit(const struct sm_names *names, struct sm_profile *profile)
{
	SM_TRY(commit_sources(names, profile));
	SM_AUTO_FREE struct sm_function_key *keys =
		sm_new_array(names->functions.count, sizeof(*keys));
	SM_TRY_ALLOC(keys);
	for (size_t i = 0; i < names->functions.count; i++) {
		const struct sm_function_name *function = &names->functions.items[i];
		SM_TRY(sm_intern(profile, function->name, &keys[i].name));
		SM_TRY(sm_intern(profile, function->system_name, &keys[i].system_name));
		SM_TRY(sm_intern(profile, function->source ? function->source : "",
				 &keys[i].source));
		keys[i].start_line = function->start_line;
	}
	sm_for_each(frame, &names->frames) {
		SM_TRY(sm_profile_add_line(profile, frame->location, keys[frame->function],
					   frame->line));
		struct sm_file *file =
			&profile->files.items[profile->locations.items[frame->location].key.file];
		file->has_functions = true;
		file->has_lines |= frame->line != 0;
	}
	return NULL;
}
