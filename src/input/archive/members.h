/* Unpacking the members of an archive. What a member says of its own size is never trusted. */
#pragma once

#include "base/unpack.h"
#include "base/zip.h"
#include "record/manifest.h"

/* `ret` lives in `unpacker`. It is NULL if the member is no manifest. */
struct sm_error *sm_unpack_manifest(struct sm_zip *zip, struct sm_unpacker *unpacker,
				    sm_manifest **ret);

/* Appends exactly `file->size` bytes to a temporary file, or fails. `callbacks` may be NULL. */
struct sm_error *sm_unpack_member(struct sm_zip *zip, const sm_packed_file *file,
				  const struct sm_callbacks *callbacks, struct sm_source *to);
