/*
 * The side files that travel with one recording: binaries, debug files, JIT maps and the like.
 *
 * Whoever looks for such a file states a need, asks the recording's bundle first, and tells it what
 * was found in the end. An ordinary recording has no bundle, and every call here accepts that NULL.
 *
 * - While an archive is made, the bundle gathers: it has no answers, and keeps what it is told.
 * - An archive's bundle is sealed: it gives those answers again, and the recording's paths lead
 *   nowhere on this machine.
 *
 * So an archive holds what the searches found, and depends neither on the flags that it was made
 * with nor on the order of any search. Any thread may use a bundle.
 */
#pragma once

#include "base/source.h"
#include "base/vec.h"
#include <stdatomic.h>

/* Archives store these numbers, and what each kind puts in a need. Neither may change. */
enum sm_need_kind {
	SM_NEED_BINARY = 1,	      /* all its ELF files, in the order in which they were found */
	SM_NEED_DISPLACED_BINARY = 2, /* the same, once its path is known to have been reused */
	SM_NEED_PACKAGES = 3,	      /* a binary's .dwp files */
	SM_NEED_DWO = 4,
	SM_NEED_KALLSYMS = 5,
	SM_NEED_PERF_MAP = 6,
	SM_NEED_JITDUMP = 7,
};

/* In the recording's own terms. What does not apply is NULL or 0. */
struct sm_need {
	enum sm_need_kind kind;
	const char *build_id, *path;
	uint64_t number; /* a pid, an inode, an address, or the id of a split unit */
	uint64_t instance;
};

int sm_compare_needs(const struct sm_need *a, const struct sm_need *b);

struct sm_bundle {
	atomic_size_t holders;
	void (*free)(struct sm_bundle *bundle);

	/* A sealed one has these. */
	struct sm_error *(*open)(struct sm_bundle *bundle, const struct sm_need *need, size_t nth,
				 struct sm_source **ret);
	struct sm_error *(*reopen)(struct sm_bundle *bundle, const char *path,
				   struct sm_source **ret);
	const char *const *build_ids; /* "PATH=HEX", as given when it was made; ends with NULL */

	/* One that gathers has this. */
	void (*keep)(struct sm_bundle *bundle, const struct sm_need *need, struct sm_source *file);
};

struct sm_bundle *sm_bundle_hold(struct sm_bundle *bundle);
void sm_bundle_release(struct sm_bundle *bundle);

static inline void sm_bundle_release_at(struct sm_bundle **bundle)
{
	sm_bundle_release(*bundle);
}

static inline bool sm_is_sealed(const struct sm_bundle *bundle)
{
	return bundle && bundle->open;
}

static inline bool sm_is_gathering(const struct sm_bundle *bundle)
{
	return bundle && bundle->keep;
}

/*
 * Whether a path that came of the recording, or of a side file, may be opened on this machine. If
 * the bundle is sealed it must stay within `folder`, which the user has named, and may be NULL.
 */
bool sm_may_open(const struct sm_bundle *bundle, const char *folder, const char *path);

/*
 * `ret` is NULL after the last answer. Else it is a stretch of a descriptor that starts on a page,
 * and the bundle must outlive it. Its name is where the file was found, and is only ever shown.
 */
struct sm_error *sm_bundle_open(struct sm_bundle *bundle, struct sm_need need, size_t nth,
				struct sm_source **ret);

/* The same by that name. */
struct sm_error *sm_bundle_reopen(struct sm_bundle *bundle, const char *path,
				  struct sm_source **ret);

/* `file` must be seekable. A failure is reported when the archive is written. */
void sm_bundle_keep(struct sm_bundle *bundle, struct sm_need need, struct sm_source *file);
void sm_bundle_keep_text(struct sm_bundle *bundle, struct sm_need need, const char *path,
			 const struct sm_bytes *text);
