#include "pipeline/draft/setup.h"

#include "base/options.h"
#include "base/parallel.h"
#include "record/change.h"

static struct sm_error *check_build_ids(const char *const *pairs)
{
	for (; pairs && *pairs; pairs++) {
		const char *equals = strrchr(*pairs, '=');
		struct sm_build_id id;
		if (!equals || equals == *pairs || !sm_build_id_parse(equals + 1, &id))
			return sm_error_usage(
				"'%s' is not PATH=BUILD_ID, with up to %d bytes in hex", *pairs,
				SM_BUILD_ID_SIZE);
	}
	return NULL;
}

struct sm_error *sm_setup_init(const struct sm_convert_opts *given, struct sm_setup *ret)
{
	struct sm_convert_opts *opts = &ret->opts;
	SM_TRY(sm_copy_options("sm_convert_opts", given, sizeof(*opts), opts));
	SM_TRY(sm_copy_options("sm_callbacks", opts->callbacks, sizeof(ret->callbacks),
			       &ret->callbacks));
	opts->size = sizeof(*opts);
	ret->callbacks.size = sizeof(ret->callbacks);
	opts->callbacks = &ret->callbacks;
	opts->threads = sm_thread_count(opts->threads);
	if ((unsigned)opts->symbols > SM_SYMBOLS_NONE)
		return sm_error_usage("%d is not a level of symbols", opts->symbols);
	SM_TRY(check_build_ids(opts->build_ids));
	SM_TRY(sm_focus_init(opts->focus, opts->ignore, &ret->focus));
	SM_TRY(sm_shape_init(opts, &ret->shape));
	SM_TRY_ALLOC(ret->symbolizer = malloc(sizeof(*ret->symbolizer)));
	*ret->symbolizer =
		(struct sm_symbolizer){ &ret->search, .lock = PTHREAD_MUTEX_INITIALIZER };
	return sm_search_init(opts, &ret->search);
}

void sm_setup_free(struct sm_setup *setup)
{
	if (setup->symbolizer)
		sm_symbolizer_clear(setup->symbolizer);
	free(setup->symbolizer);
	sm_search_free(&setup->search);
	sm_focus_free(&setup->focus);
	sm_shape_free(&setup->shape);
}
