#include "symbols/android/annotation.h"

/* `prefixes` ends with NULL. */
static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !sm_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

#define STARTS_WITH_ANY(text, ...) starts_with_any(text, (const char *[]){ __VA_ARGS__, NULL })

enum sm_annotation sm_annotation_of(const char *name, const char *path)
{
	const char *dot = strrchr(path, '.'), *extension = dot ? dot : "";
	if (strcmp(name, "art_jni_trampoline") == 0)
		return SM_ANNOTATION_TRAMPOLINE;
	if (STARTS_WITH_ANY(path, "/memfd:jit-cache", "/memfd:jit-zygote-cache"))
		return SM_ANNOTATION_JIT;
	if (STARTS_WITH_ANY(extension, ".vdex", ".jar", ".dex", ".apk"))
		return SM_ANNOTATION_INTERPRETED;
	if (STARTS_WITH_ANY(extension, ".oat", ".odex"))
		return SM_ANNOTATION_AHEAD_OF_TIME;
	if (!STARTS_WITH_ANY(sm_base_name(path), "libart.so", "libartd.so"))
		return SM_ANNOTATION_NONE;
	return STARTS_WITH_ANY(name, "nterp_", "Nterp", "ExecuteNterp", "ExecuteSwitchImpl",
			       "_ZN3art11interpreter")
		       ? SM_ANNOTATION_COMMON_INTERPRETER
		       : SM_ANNOTATION_COMMON;
}

enum sm_annotation sm_annotate(struct sm_annotator *annotator, enum sm_annotation possible)
{
	/* What the trampoline calls is the program's own native method, even in libart. */
	if (annotator->follows_trampoline) {
		*annotator = (struct sm_annotator){ .is_managed = true };
		return SM_ANNOTATION_NONE;
	}
	switch (possible) {
	case SM_ANNOTATION_NONE:
		return possible;
	case SM_ANNOTATION_TRAMPOLINE:
		annotator->follows_trampoline = true;
		return SM_ANNOTATION_COMMON;
	case SM_ANNOTATION_COMMON:
	case SM_ANNOTATION_COMMON_INTERPRETER:
		return annotator->is_managed ? possible : SM_ANNOTATION_NONE;
	default:
		annotator->is_managed = true;
		return possible;
	}
}

const char *sm_annotation_suffix(enum sm_annotation annotation)
{
	static const char *const suffixes[] = {
		[SM_ANNOTATION_NONE] = "",
		[SM_ANNOTATION_JIT] = " [jit]",
		[SM_ANNOTATION_INTERPRETED] = " [interp]",
		[SM_ANNOTATION_AHEAD_OF_TIME] = " [aot]",
		[SM_ANNOTATION_COMMON] = " [common-frame]",
		[SM_ANNOTATION_COMMON_INTERPRETER] = " [common-frame-interp]",
		[SM_ANNOTATION_TRAMPOLINE] = " [common-frame]",
	};
	return suffixes[annotation];
}
