/* The frames of ART, Android's Java runtime, as simpleperf shows them. */
#pragma once

#include "base/util.h"

/* In the order of the report stream's execution types. */
enum sm_execution {
	SM_EXECUTION_NATIVE,
	SM_EXECUTION_INTERPRETED,
	SM_EXECUTION_JIT,
	SM_EXECUTION_ART,
};

struct sm_art_frame {
	uint32_t id; /* the caller's */
	enum sm_execution execution;
	bool in_libart, is_trampoline;
	uintptr_t method; /* the same for a Java method and its JIT code; 0 if unknown */
};

bool sm_path_is_libart(const char *path);
bool sm_path_is_jit_cache(const char *path);
bool sm_path_is_compiled_java(const char *path);

/* "[JIT app cache]" or "[JIT zygote cache]" for a piece of one of them; else `path`. */
const char *sm_shown_android_path(const char *path);

static inline bool sm_is_jni_trampoline(const char *symbol)
{
	return sm_ends_with(symbol, "jni_trampoline");
}

/* Without a return type and parameters. */
struct sm_text sm_bare_method_name(const char *name);

/*
 * Marks the runtime's frames next to Java ones and, unless `show_art`, removes them. Also removes
 * JIT code that the interpreter entered for the method it was in. Frames are leaf first. Returns
 * how many are left.
 */
size_t sm_art_simplify(struct sm_art_frame *frames, size_t count, bool show_art);
