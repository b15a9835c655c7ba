/* The mapping files of ProGuard and R8, which say what obfuscated Java names stood for. */
#pragma once

#include "base/table.h"
#include "profile/strings.h"

struct sm_proguard_name {
	struct sm_proguard_key {
		sm_string class, method; /* obfuscated; `method` is 0 for the class itself */
	} key;
	sm_string original; /* a method's has a class only if that is another one */
	bool synthesized;   /* by the compiler */
};

/* All zeros is an empty one. Once loaded, any thread may look up. */
struct sm_proguard {
	struct sm_strings strings;
	SM_TABLE(struct sm_proguard_name) names;
};

/* Loads the files of a NULL-terminated list, which may itself be NULL. */
struct sm_error *sm_proguard_load(struct sm_proguard *map, const char *const *paths);
void sm_proguard_free(struct sm_proguard *map);

/* From "class.method" to its original, to free, or to NULL if the class is not listed. */
struct sm_error *sm_proguard_retrace(const struct sm_proguard *map, struct sm_text name,
				     bool *synthesized, char **ret);
