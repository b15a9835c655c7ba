#include "symbols/android/art.h"

bool sm_path_is_libart(const char *path)
{
	return sm_ends_with(path, "/libart.so") || sm_ends_with(path, "/libartd.so");
}

const char *sm_shown_android_path(const char *path)
{
	if (strstr(path, "_jit_app_cache:"))
		return "[JIT app cache]";
	return strstr(path, "_jit_zygote_cache:") ? "[JIT zygote cache]" : path;
}

bool sm_path_is_jit_cache(const char *path)
{
	return sm_shown_android_path(path) != path ||
	       sm_starts_with(sm_base_name(path), "TemporaryFile");
}

bool sm_path_is_compiled_java(const char *path)
{
	return sm_ends_with(path, ".odex") || sm_ends_with(path, ".oat") ||
	       sm_ends_with(path, ".dex");
}

struct sm_text sm_bare_method_name(const char *name)
{
	size_t length = strcspn(name, "(");
	const char *space = name[length] ? memrchr(name, ' ', length) : NULL;
	const char *start = space ? space + 1 : name;
	return (struct sm_text){ start, length - (size_t)(start - name) };
}

static bool is_java(const struct sm_art_frame *frame)
{
	return frame->execution == SM_EXECUTION_INTERPRETED || frame->execution == SM_EXECUTION_JIT;
}

static bool is_runtime(const struct sm_art_frame *frame)
{
	return frame->execution == SM_EXECUTION_NATIVE &&
	       (frame->in_libart || frame->is_trampoline);
}

static void mark_runtime(struct sm_art_frame *frames, size_t count)
{
	for (size_t first = 0, end; first < count; first = end + 1) {
		for (end = first; end < count && is_runtime(&frames[end]);)
			end++;
		if (!(first && is_java(&frames[first - 1])) &&
		    !(end < count && is_java(&frames[end])))
			continue;
		/* What a trampoline calls is a native method, even if it lies in the runtime. */
		for (size_t i = first; i < end; i++)
			if (i + 1 == end || !frames[i + 1].is_trampoline)
				frames[i].execution = SM_EXECUTION_ART;
	}
}

size_t sm_art_simplify(struct sm_art_frame *frames, size_t count, bool show_art)
{
	mark_runtime(frames, count);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (show_art || frames[i].execution != SM_EXECUTION_ART)
			frames[kept++] = frames[i];

	count = kept;
	kept = 0;
	for (size_t i = 0; i < count; i++) {
		bool repeats_caller = frames[i].execution == SM_EXECUTION_JIT && frames[i].method &&
				      i + 1 < count &&
				      frames[i + 1].execution == SM_EXECUTION_INTERPRETED &&
				      frames[i + 1].method == frames[i].method;
		if (!repeats_caller)
			frames[kept++] = frames[i];
	}
	return kept;
}
