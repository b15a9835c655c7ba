#include "base/bundle.h"

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

int sm_compare_needs(const struct sm_need *a, const struct sm_need *b)
{
	int order = SM_COMPARE(a->kind, b->kind);
	order = order ? order : compare_texts(a->build_id, b->build_id);
	order = order ? order : compare_texts(a->path, b->path);
	order = order ? order : SM_COMPARE(a->number, b->number);
	return order ? order : SM_COMPARE(a->instance, b->instance);
}

struct sm_bundle *sm_bundle_hold(struct sm_bundle *bundle)
{
	if (bundle)
		bundle->holders++;
	return bundle;
}

void sm_bundle_release(struct sm_bundle *bundle)
{
	if (bundle && --bundle->holders == 0)
		bundle->free(bundle);
}

bool sm_may_open(const struct sm_bundle *bundle, const char *folder, const char *path)
{
	if (!sm_is_sealed(bundle))
		return true;
	if (!folder || !*folder || !sm_starts_with(path, folder))
		return false;
	const char *rest = path + strlen(folder) - sm_ends_with(folder, "/");
	return (!*rest || *rest == '/') && !strstr(rest, "/../") && !sm_ends_with(rest, "/..");
}

struct sm_error *sm_bundle_open(struct sm_bundle *bundle, struct sm_need need, size_t nth,
				struct sm_source **ret)
{
	*ret = NULL;
	return sm_is_sealed(bundle) ? bundle->open(bundle, &need, nth, ret) : NULL;
}

struct sm_error *sm_bundle_reopen(struct sm_bundle *bundle, const char *path,
				  struct sm_source **ret)
{
	*ret = NULL;
	return sm_is_sealed(bundle) ? bundle->reopen(bundle, path, ret) : NULL;
}

void sm_bundle_keep(struct sm_bundle *bundle, struct sm_need need, struct sm_source *file)
{
	if (sm_is_gathering(bundle))
		bundle->keep(bundle, &need, file);
}

void sm_bundle_keep_text(struct sm_bundle *bundle, struct sm_need need, const char *path,
			 const struct sm_bytes *text)
{
	sm_bundle_keep(bundle, need,
		       &(struct sm_source){ (char *)path, .seekable = true, .size = text->count,
					    .memory = text->items });
}
