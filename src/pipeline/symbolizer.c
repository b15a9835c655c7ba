/* The symbolizer on its own, behind the public header. */
#include "base/options.h"
#include "pipeline/draft/setup.h"
#include "symbols/names/unnamed.h"

#include <ctype.h>
#include <stackmill/symbolizer.h>

/* What a handle points into. */
struct owner {
	struct sm_symbolizer symbolizer;
	struct sm_setup setup;
	struct sm_arena strings;
	struct sm_paths symdirs;
};

static struct sm_error *keep_string(struct owner *self, const char **string)
{
	SM_TRY_ALLOC(!*string || (*string = sm_arena_string(&self->strings, sm_text_of(*string))));
	return NULL;
}

static struct sm_error *set_up(struct owner *self, const struct sm_convert_opts *given)
{
	struct sm_convert_opts all;
	SM_TRY(sm_copy_options("sm_convert_opts", given, sizeof(all), &all));
	struct sm_convert_opts opts = { sizeof(opts),
					all.callbacks,
					.threads = all.threads,
					.symbols = all.symbols,
					.symfs = all.symfs,
					.cache_dir = all.cache_dir,
					.cache_size = all.cache_size };
	if (opts.symbols == SM_SYMBOLS_NONE)
		return sm_error_usage("a symbolizer needs a level of symbols other than none");
	SM_TRY(keep_string(self, &opts.symfs));
	SM_TRY(keep_string(self, &opts.cache_dir));
	for (const char *const *folder = all.symdirs; folder && *folder; folder++) {
		SM_TRY_ALLOC(sm_vec_push(&self->symdirs, *folder));
		SM_TRY(keep_string(self, sm_vec_last(&self->symdirs)));
	}
	SM_TRY_ALLOC(!all.symdirs || sm_vec_push(&self->symdirs, NULL));
	opts.symdirs = self->symdirs.items;
	return sm_setup_init(&opts, &self->setup);
}

struct sm_error *sm_symbolizer_new(const struct sm_convert_opts *opts, struct sm_symbolizer **ret)
{
	struct owner *self = malloc(sizeof(*self));
	SM_TRY_ALLOC(self);
	*self = (struct owner){ { &self->setup.search, true, PTHREAD_MUTEX_INITIALIZER } };
	struct sm_error *err = set_up(self, opts);
	if (err)
		sm_symbolizer_free(&self->symbolizer);
	else
		*ret = &self->symbolizer;
	return err;
}

void sm_symbolizer_free(struct sm_symbolizer *symbolizer)
{
	struct owner *self = (struct owner *)symbolizer;
	if (!self)
		return;
	sm_symbolizer_clear(symbolizer);
	sm_setup_free(&self->setup);
	sm_vec_free(&self->symdirs);
	sm_arena_free(&self->strings);
	free(self);
}

/* A recording would cut a long id too. `ret` has room for SM_BUILD_ID_SIZE bytes in hex. */
static struct sm_error *take_build_id(const char *given, char *ret)
{
	size_t length = given ? strlen(given) : 0;
	if (length && (length % 2 || strspn(given, "0123456789abcdefABCDEF") != length))
		return sm_error_usage("'%s' is not a build id in hex", given);
	for (size_t i = 0; i < SM_MIN(length, (size_t)2 * SM_BUILD_ID_SIZE); i++)
		ret[i] = (char)tolower((unsigned char)given[i]);
	return NULL;
}

/* The search takes only absolute paths as they stand. */
static struct sm_error *take_path(const char *given, const char *build_id, char **ret)
{
	if (!given && !*build_id)
		return sm_error_usage("a binary needs a path or a build id");
	*ret = given && *given != '/' ? realpath(given, NULL) : NULL;
	SM_TRY_ALLOC(*ret || (*ret = strdup(given ? given : build_id)));
	return NULL;
}

static struct sm_error *
tell(const struct sm_names *names,
     bool (*visit)(void *context, size_t index, const struct sm_frame_name *name), void *context)
{
	SM_AUTO_FREE struct sm_frame_name *frames =
		sm_new_array(names->frames.count, sizeof(*frames));
	SM_AUTO_FREE const struct sm_frame_name **innermost =
		sm_new_array(names->place_count, sizeof(struct sm_frame_name *));
	SM_TRY_ALLOC(frames && innermost);

	for (size_t i = names->frames.count; i--;) {
		const struct sm_named_frame *frame = &names->frames.items[i];
		const struct sm_function_name *function = &names->functions.items[frame->function];
		frames[i] = (struct sm_frame_name){ function->name, function->system_name,
						    function->source ? function->source : "",
						    frame->line, innermost[frame->place] };
		innermost[frame->place] = &frames[i];
	}
	for (size_t i = 0; i < names->place_count; i++)
		if (!visit(context, i, innermost[i]))
			return sm_error_cancelled();
	return NULL;
}

struct sm_error *sm_symbolize(struct sm_symbolizer *symbolizer, const struct sm_binary_ref *given,
			      enum sm_position_kind kind, const uint64_t *positions, size_t count,
			      bool (*visit)(void *context, size_t index,
					    const struct sm_frame_name *name),
			      void *context)
{
	struct sm_binary_ref binary;
	char build_id[2 * SM_BUILD_ID_SIZE + 1] = "";
	SM_AUTO_FREE char *path = NULL;
	SM_GUARD(sm_binary_question_free)
	struct sm_binary_question question = { build_id, .is_from_here = true };

	SM_TRY(sm_copy_options("sm_binary_ref", given, sizeof(binary), &binary));
	if ((unsigned)kind > SM_POSITION_ADDRESS)
		return sm_error_usage("%d is not a kind of position", kind);
	if (count > UINT32_MAX)
		return sm_error_usage("one call takes at most %u positions", UINT32_MAX);
	SM_TRY(take_build_id(binary.build_id, build_id));
	SM_TRY(take_path(binary.path, build_id, &path));
	SM_TRY_ALLOC(sm_vec_push(&question.paths, path));
	for (uint32_t i = 0; i < count; i++)
		SM_TRY_ALLOC(sm_vec_push(
			&question.offsets,
			(struct sm_code_offset){ positions[i], .place = i,
						 .is_address = kind == SM_POSITION_ADDRESS }));

	SM_TRY(sm_symbolizer_answer(symbolizer, &question));
	const struct sm_names *answer = &question.answer;
	SM_TRY(sm_warn_of_unnamed(&(struct sm_names_list){ &answer, 1 },
				  &((struct owner *)symbolizer)->setup.callbacks));
	return tell(answer, visit, context);
}
