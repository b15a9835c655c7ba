#include "symbols/names/unnamed.h"

#include "base/callbacks.h"
#include "base/text.h"
#include "process/path.h"

enum { MOST_WARNINGS = 10, MOST_EXAMPLES = 3 };

static const struct complaint {
	enum sm_unnamed_reason reason;
	bool lacks_build_id;
	const char *problem, *cure;
} complaints[] = {
	{ SM_UNNAMED_MISSING, false, "not found",
	  "--symfs DIR says where the recorded machine's files are, and --symdir DIR finds them by build id" },
	{ SM_UNNAMED_MISSING, true, "not found",
	  "no build id is known, so put copies at those paths under a folder, and give that with --symfs" },
	{ SM_UNNAMED_STRIPPED, false, "stripped",
	  "install their debug symbols, give a folder that has them with --symdir, or set DEBUGINFOD_URLS" },
	{ SM_UNNAMED_STRIPPED, true, "stripped",
	  "they have no build id, so put unstripped copies at those paths under a folder, and give that with --symfs" },
	{ SM_UNNAMED_NO_JIT_MAP, false, "no list of JIT code",
	  "have the runtime write one, as `node --perf-basic-prof` does; copy one from another machine, or from a container that has ended, to that path under a folder, and give that with --symfs" },
};

static size_t unnamed(const struct sm_names *answer)
{
	size_t count = answer->place_count;
	sm_for_each(frame, &answer->frames)
		count -= frame == answer->frames.items || frame->place != frame[-1].place;
	return count;
}

static int worst_first(const void *left, const void *right)
{
	const struct sm_names *a = *(const struct sm_names *const *)left,
			      *b = *(const struct sm_names *const *)right;
	return unnamed(a) != unnamed(b) ? SM_COMPARE(unnamed(b), unnamed(a)) : SM_COMPARE(a, b);
}

/* Where the cure is a copy, it must be the very path that the copy is to have. */
static char *path_to_show(const struct sm_names *answer)
{
	const char *path = answer->subject;
	return strndup(path, answer->lacks_build_id ? sm_path_before_deletion(path).length
						    : strlen(path));
}

static struct sm_error *warn_of_kind(const struct sm_names_list *answers,
				     const struct complaint *kind,
				     const struct sm_callbacks *callbacks)
{
	SM_AUTO_VEC struct sm_names_list affected = { 0 };
	sm_for_each(answer, answers)
		if ((*answer)->why_unnamed == kind->reason &&
		    (*answer)->lacks_build_id == kind->lacks_build_id)
			SM_TRY_ALLOC(sm_vec_push(&affected, *answer));
	if (!affected.count)
		return NULL;
	sm_vec_sort(&affected, worst_first);

	SM_AUTO_VEC struct sm_bytes list = { 0 };
	for (size_t i = 0; i < affected.count && i <= MOST_EXAMPLES; i++) {
		SM_AUTO_FREE char *item = i < MOST_EXAMPLES
						  ? path_to_show(affected.items[i])
						  : sm_format("and %zu more", affected.count - i);
		SM_TRY_ALLOC(item && (!i || sm_vec_append(&list, ", ", 2)) &&
			     sm_vec_append(&list, item, strlen(item)));
	}
	return sm_warn(callbacks, "%s, so frames are left unnamed: %.*s; %s", kind->problem,
		       (int)list.count, list.items, kind->cure);
}

struct sm_error *sm_warn_of_unnamed(const struct sm_names_list *answers,
				    const struct sm_callbacks *callbacks)
{
	size_t warnings = 0;
	sm_for_each(answer, answers)
		if ((*answer)->warning && ++warnings <= MOST_WARNINGS)
			SM_TRY(sm_warn(callbacks, "%s", (*answer)->warning));
	if (warnings > MOST_WARNINGS)
		SM_TRY(sm_warn(callbacks, "%zu more files could not be used for such reasons",
			       warnings - MOST_WARNINGS));
	for (size_t i = 0; i < SM_COUNT_OF(complaints); i++)
		SM_TRY(warn_of_kind(answers, &complaints[i], callbacks));
	return NULL;
}
