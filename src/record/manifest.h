/* What the reader and the writer of archives agree on. */
#pragma once

#include "base/bundle.h"
#include "record/archive.pb-c.h"

#define SM_MANIFEST_MEMBER "stackmill-manifest.pb"

enum {
	SM_ARCHIVE_VERSION = 1,
	SM_LARGEST_MANIFEST = 16 << 20,
};

typedef Sm__Archive__Manifest sm_manifest;
typedef Sm__Archive__File sm_packed_file;
typedef Sm__Archive__Answer sm_answer;

static inline struct sm_need sm_need_of(const sm_answer *answer)
{
	return (struct sm_need){ answer->kind, answer->build_id, answer->path, answer->number,
				 answer->instance };
}

/* Fails unless it is sound, and within the limits for an archive of `size` bytes. */
struct sm_error *sm_manifest_check(const sm_manifest *manifest, const char *name, uint64_t size);
