#include "symbols/android/art.h"

#define BOTH (SM_AS_SIMPLEPERF | SM_AS_PERFETTO)

enum match { PATH_STARTS, PATH_HAS, NAME_STARTS, ENDING_STARTS, ENDS };

/* The first that fits decides. The tools see different paths, and each one's output is kept. */
static const struct art_file {
	enum match match;
	const char *text;
	unsigned tools;
	enum sm_art_code code;
	const char *shown;
} art_files[] = {
	{ PATH_HAS, "_jit_app_cache:", SM_AS_SIMPLEPERF, SM_ART_JIT, "[JIT app cache]" },
	{ PATH_HAS, "_jit_zygote_cache:", SM_AS_SIMPLEPERF, SM_ART_JIT, "[JIT zygote cache]" },
	{ NAME_STARTS, "TemporaryFile", SM_AS_SIMPLEPERF, SM_ART_JIT },
	{ PATH_STARTS, "/memfd:jit-cache", SM_AS_PERFETTO, SM_ART_JIT },
	{ PATH_STARTS, "/memfd:jit-zygote-cache", SM_AS_PERFETTO, SM_ART_JIT },
	/* simpleperf's recordings say themselves which files hold bytecode. */
	{ ENDING_STARTS, ".vdex", SM_AS_PERFETTO, SM_ART_BYTECODE },
	{ ENDING_STARTS, ".jar", SM_AS_PERFETTO, SM_ART_BYTECODE },
	{ ENDING_STARTS, ".dex", SM_AS_PERFETTO, SM_ART_BYTECODE },
	{ ENDING_STARTS, ".apk", SM_AS_PERFETTO, SM_ART_BYTECODE },
	{ ENDS, ".dex", SM_AS_SIMPLEPERF, SM_ART_COMPILED },
	{ ENDING_STARTS, ".oat", BOTH, SM_ART_COMPILED },
	{ ENDING_STARTS, ".odex", BOTH, SM_ART_COMPILED },
	{ NAME_STARTS, "libart.so", BOTH, SM_ART_RUNTIME },
	{ NAME_STARTS, "libartd.so", BOTH, SM_ART_RUNTIME },
};

static bool fits(const struct art_file *file, const char *path)
{
	switch (file->match) {
	case PATH_STARTS:
		return sm_starts_with(path, file->text);
	case PATH_HAS:
		return strstr(path, file->text);
	case NAME_STARTS:
		return sm_starts_with(sm_base_name(path), file->text);
	case ENDING_STARTS:
		return strrchr(path, '.') && sm_starts_with(strrchr(path, '.'), file->text);
	default:
		return sm_ends_with(path, file->text);
	}
}

static struct art_file art_file_of(const char *path, enum sm_art_tool tool)
{
	for (size_t i = 0; i < SM_COUNT_OF(art_files); i++)
		if (art_files[i].tools & tool && fits(&art_files[i], path))
			return art_files[i];
	return (struct art_file){ .code = SM_ART_NONE };
}

enum sm_art_code sm_art_code_of(const char *path, enum sm_art_tool tool)
{
	return art_file_of(path, tool).code;
}

const char *sm_shown_android_path(const char *path)
{
	const char *shown = art_file_of(path, SM_AS_SIMPLEPERF).shown;
	return shown ? shown : path;
}

bool sm_is_jni_trampoline(const char *symbol, enum sm_art_tool tool)
{
	return tool == SM_AS_PERFETTO ? strcmp(symbol, "art_jni_trampoline") == 0
				      : sm_ends_with(symbol, "jni_trampoline");
}

bool sm_is_art_interpreter(const char *symbol)
{
	static const char *const prefixes[] = { "nterp_", "Nterp", "ExecuteNterp",
						"ExecuteSwitchImpl", "_ZN3art11interpreter" };
	for (size_t i = 0; i < SM_COUNT_OF(prefixes); i++)
		if (sm_starts_with(symbol, prefixes[i]))
			return true;
	return false;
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
