#include "symbols/names/names.h"

#include "base/parallel.h"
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

/* `function.name` is NULL if the symbol is to be shown as it is. */
static struct sm_error *add_copy(struct sm_names *names, struct sm_function_name function,
				 const char *suffix)
{
	struct sm_function_name copy = { .start_line = function.start_line };
	copy.system_name = join(&names->arena, function.system_name, suffix);
	copy.name = function.name ? join(&names->arena, function.name, suffix) : copy.system_name;
	SM_TRY_ALLOC(copy.name && copy.system_name);
	SM_TRY_ALLOC(!function.source || (copy.source = join(&names->arena, function.source, "")));
	SM_TRY_ALLOC(sm_vec_push(&names->functions, copy));
	return NULL;
}

struct sm_error *sm_names_add_function(struct sm_names *names, const char *symbol,
				       const char *suffix, const char *source, uint32_t start_line,
				       uint32_t *ret)
{
	/* Without parameters, as perf shows them; the system name keeps overloads apart. */
	SM_AUTO_FREE char *demangled = NULL;
	SM_TRY(sm_demangle(symbol, false, &demangled));
	*ret = (uint32_t)names->functions.count;
	return add_copy(names, (struct sm_function_name){ demangled, symbol, source, start_line },
			suffix);
}

enum { FUNCTIONS_AT_ONCE = 256 };

struct demangling {
	struct sm_names *names;
	const struct sm_function_names *functions;
	SM_VEC(char *) results; /* by function */
};

static void free_demangling(struct demangling *demangling)
{
	sm_for_each(result, &demangling->results)
		free(*result);
	sm_vec_free(&demangling->results);
}

static size_t end_of_piece(const struct demangling *demangling, struct sm_work work)
{
	return SM_MIN((work.index + 1) * FUNCTIONS_AT_ONCE, demangling->functions->count);
}

static struct sm_error *demangle_piece(void *context, struct sm_work work)
{
	struct demangling *demangling = context;
	for (size_t i = work.index * FUNCTIONS_AT_ONCE; i < end_of_piece(demangling, work); i++)
		SM_TRY(sm_demangle(demangling->functions->items[i].system_name, false,
				   &demangling->results.items[i]));
	return NULL;
}

static struct sm_error *add_piece(void *context, struct sm_work work)
{
	struct demangling *demangling = context;
	for (size_t i = work.index * FUNCTIONS_AT_ONCE; i < end_of_piece(demangling, work); i++) {
		SM_AUTO_FREE char *demangled = sm_take(demangling->results.items[i]);
		struct sm_function_name function = demangling->functions->items[i];
		function.name = demangled;
		SM_TRY(add_copy(demangling->names, function, ""));
	}
	return NULL;
}

struct sm_error *sm_names_add_functions(struct sm_names *names,
					const struct sm_function_names *functions, unsigned threads)
{
	SM_GUARD(free_demangling) struct demangling demangling = { names, functions };
	SM_TRY_ALLOC(sm_vec_fill_to(&demangling.results, functions->count));
	size_t pieces = (functions->count + FUNCTIONS_AT_ONCE - 1) / FUNCTIONS_AT_ONCE;
	return sm_parallel(threads,
			   &(struct sm_job){ pieces, &demangling, demangle_piece, add_piece });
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
