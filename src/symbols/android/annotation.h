/* The tags that say how Android's runtime ran a frame, and which frames are only its machinery. */
#pragma once

#include "base/util.h"

enum sm_annotation {
	SM_ANNOTATION_NONE,
	SM_ANNOTATION_JIT,
	SM_ANNOTATION_INTERPRETED,
	SM_ANNOTATION_AHEAD_OF_TIME,
	SM_ANNOTATION_COMMON,
	SM_ANNOTATION_COMMON_INTERPRETER,
	SM_ANNOTATION_TRAMPOLINE,
};

/* How far a walk from a stack's root has come. All zeros is its start. */
struct sm_annotator {
	bool is_managed, follows_trampoline;
};

/* The tag that a frame can have, by its recorded name and the path of its mapping. */
enum sm_annotation sm_annotation_of(const char *name, const char *path);

/* The tag that it does have, as the next frame of a stack. */
enum sm_annotation sm_annotate(struct sm_annotator *annotator, enum sm_annotation possible);

/* What follows the name, such as " [jit]". */
const char *sm_annotation_suffix(enum sm_annotation annotation);
