/* What is known of ART, Android's Java runtime: its files, its symbols and its frames. */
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

/* Whose way of showing frames is followed, where the two differ. */
enum sm_art_tool { SM_AS_SIMPLEPERF = 1, SM_AS_PERFETTO = 2 };

enum sm_art_code { SM_ART_NONE, SM_ART_JIT, SM_ART_BYTECODE, SM_ART_COMPILED, SM_ART_RUNTIME };

enum sm_art_code sm_art_code_of(const char *path, enum sm_art_tool tool);
bool sm_is_jni_trampoline(const char *symbol, enum sm_art_tool tool);
/* For a symbol of the runtime. */
bool sm_is_art_interpreter(const char *symbol);
/* "[JIT app cache]" or "[JIT zygote cache]" for a piece of one of them; else `path`. */
const char *sm_shown_android_path(const char *path);

/* Without a return type and parameters. */
struct sm_text sm_bare_method_name(const char *name);

/*
 * Marks the runtime's frames next to Java ones and, unless `show_art`, removes them. Also removes
 * JIT code that the interpreter entered for the method it was in. Frames are leaf first. Returns
 * how many are left.
 */
size_t sm_art_simplify(struct sm_art_frame *frames, size_t count, bool show_art);
