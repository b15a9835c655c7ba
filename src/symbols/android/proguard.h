/* The mapping files of ProGuard and R8, which say what obfuscated Java names stood for. */
#pragma once

#include "base/table.h"
#include "profile/strings.h"

struct sm_proguard_name {
	struct sm_proguard_key {
		sm_string class, method; /* obfuscated; `method` is 0 for the class itself */
	} key;
	sm_string original;		  /* a method's has a class only if that is another one */
	bool synthesized;		  /* by the compiler */
	uint32_t first_entry, last_entry; /* plus one */
	uint32_t declaration;		  /* of its class, that those entries came with */
};

/* Obfuscated lines, and the source lines that they stand for. What is not given is 0. */
struct sm_proguard_lines {
	uint32_t first, last, first_source, last_source;
};

/* One line of a method's mapping. Neighbours with one range are an inline chain, callee first. */
struct sm_proguard_entry {
	sm_string original;
	struct sm_proguard_lines lines;
	uint32_t next; /* of the same method, plus one */
};

/* All zeros is an empty one. Once loaded, any thread may look up. */
struct sm_proguard {
	struct sm_strings strings;
	SM_TABLE(struct sm_proguard_name) names;
	SM_VEC(struct sm_proguard_entry) entries;
	uint32_t declarations;
};

/* Loads the files of a NULL-terminated list, which may itself be NULL. */
struct sm_error *sm_proguard_load(struct sm_proguard *map, const char *const *paths);
void sm_proguard_free(struct sm_proguard *map);

/* For a mapping that is not in a file. A class's methods follow it. */
struct sm_error *sm_proguard_add_class(struct sm_proguard *map, struct sm_text class,
				       struct sm_text original);
struct sm_error *sm_proguard_add_method(struct sm_proguard *map, struct sm_text class,
					struct sm_text method, struct sm_text original,
					struct sm_proguard_lines lines);

/* From "class.method" to its original, to free, or to NULL if the class is not listed. */
struct sm_error *sm_proguard_retrace(const struct sm_proguard *map, struct sm_text name,
				     bool *synthesized, char **ret);

/* NULL if the class is not listed. */
const char *sm_proguard_class(const struct sm_proguard *map, struct sm_text class);

struct sm_java_frames {
	SM_VEC_FIELDS(struct sm_java_frame {
		sm_string name;
		uint32_t line;
	});
};

/*
 * Appends what a line of "class.method" stands for, innermost first, or nothing if the method is
 * not listed. If the line is 0 or in no range, that is one frame, with all the names that it may
 * have: "a.B.c | a.D.e". The names go into `strings`.
 */
struct sm_error *sm_proguard_expand(const struct sm_proguard *map, struct sm_text name,
				    uint32_t line, struct sm_strings *strings,
				    struct sm_java_frames *ret);
