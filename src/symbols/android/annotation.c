#include "symbols/android/annotation.h"

#include "symbols/android/art.h"

enum sm_annotation sm_annotation_of(const char *name, const char *path)
{
	static const enum sm_annotation by_code[] = {
		[SM_ART_NONE] = SM_ANNOTATION_NONE,
		[SM_ART_JIT] = SM_ANNOTATION_JIT,
		[SM_ART_BYTECODE] = SM_ANNOTATION_INTERPRETED,
		[SM_ART_COMPILED] = SM_ANNOTATION_AHEAD_OF_TIME,
		[SM_ART_RUNTIME] = SM_ANNOTATION_COMMON,
	};
	if (sm_is_jni_trampoline(name, SM_AS_PERFETTO))
		return SM_ANNOTATION_TRAMPOLINE;
	enum sm_art_code code = sm_art_code_of(path, SM_AS_PERFETTO);
	return code == SM_ART_RUNTIME && sm_is_art_interpreter(name)
		       ? SM_ANNOTATION_COMMON_INTERPRETER
		       : by_code[code];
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
