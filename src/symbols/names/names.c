#include "symbols/names/names.h"

#include "base/text.h"
#include "symbols/names/demangle.h"

void sm_names_free(struct sm_names *names)
{
	sm_vec_free(&names->functions);
	sm_vec_free(&names->frames);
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

/* Places come in order, so those of one function follow each other. */
static bool repeats_last(const struct sm_names *names, const char *symbol, const char *suffix)
{
	const struct sm_function_name *last =
		names->functions.count ? sm_vec_last(&names->functions) : NULL;
	return last && !last->source && sm_starts_with(last->system_name, symbol) &&
	       strcmp(last->system_name + strlen(symbol), suffix) == 0;
}

struct sm_error *sm_names_add(struct sm_names *names, uint32_t place, const char *symbol,
			      const char *suffix)
{
	struct sm_named_frame frame = { .place = place,
					.function = (uint32_t)names->functions.count - 1 };
	if (!repeats_last(names, symbol, suffix))
		SM_TRY(sm_names_add_function(names, symbol, suffix, NULL, 0, &frame.function));
	SM_TRY_ALLOC(sm_vec_push(&names->frames, frame));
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

struct sm_error *sm_names_credit(struct sm_names *names, const char *path)
{
	SM_TRY_ALLOC(names->read_from = join(&names->arena, path, ""));
	return NULL;
}
