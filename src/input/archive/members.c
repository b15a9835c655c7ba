#include "input/archive/members.h"

#include "base/callbacks.h"
#include "base/limits.h"
#include "base/zstd.h"
#include <errno.h>

enum { STEP = 256 << 10 };

struct member {
	struct sm_zip *zip;
	const char *name;
	zip_file_t *handle;
};

static void close_member(struct member *member)
{
	if (member->handle)
		zip_fclose(member->handle);
}

/* libzip compares the checksum when it gives no more bytes. */
static struct sm_error *read_step(struct member *member, void *buffer, size_t *ret)
{
	struct sm_zip *zip = member->zip;
	errno = 0;
	if (!member->handle && !(member->handle = zip_fopen(zip->handle, member->name, 0)))
		return sm_zip_error(zip, member->name, zip_get_error(zip->handle));
	zip_int64_t got = zip_fread(member->handle, buffer, STEP);
	if (got < 0)
		return sm_zip_error(zip, member->name, zip_file_get_error(member->handle));
	*ret = (size_t)got;
	return NULL;
}

struct sm_error *sm_unpack_manifest(struct sm_zip *zip, struct sm_unpacker *unpacker,
				    sm_manifest **ret)
{
	SM_GUARD(close_member) struct member member = { zip, SM_MANIFEST_MEMBER };
	SM_AUTO_VEC struct sm_bytes bytes = { 0 };
	if (zip_name_locate(zip->handle, SM_MANIFEST_MEMBER, 0) < 0)
		return sm_error_bad_data(
			zip->name, 0,
			"it is a zip file, but not one from `stackmill archive`; unzip it, and give the recording in it");
	for (size_t got = 1; got; bytes.count += got) {
		SM_TRY(sm_check_limit(zip->name, SM_NO_OFFSET, "the size of its manifest",
				      bytes.count, SM_LARGEST_MANIFEST));
		SM_TRY_ALLOC(sm_vec_reserve(&bytes, STEP));
		SM_TRY(read_step(&member, bytes.items + bytes.count, &got));
	}
	return sm_unpack(unpacker, &sm__archive__manifest__descriptor, bytes.items, bytes.count,
			 ret);
}

static struct sm_error *wrong_size(const struct member *member)
{
	return sm_error_bad_data(member->zip->name, SM_NO_OFFSET,
				 "its member %s does not have the size that the manifest gives",
				 member->name);
}

struct sm_error *sm_unpack_member(struct sm_zip *zip, const sm_packed_file *file,
				  const struct sm_callbacks *callbacks, struct sm_source *to)
{
	SM_GUARD(close_member) struct member member = { zip, file->member };
	SM_GUARD(sm_zstd_free) struct sm_zstd zstd = { 0 };
	SM_AUTO_FREE uint8_t *packed = malloc(STEP), *plain = malloc(STEP);
	SM_TRY_ALLOC(packed && plain);

	uint64_t left = file->size;
	for (ZSTD_inBuffer in = { packed };;) {
		if (in.pos == in.size) {
			in.pos = 0;
			SM_TRY(read_step(&member, packed, &in.size));
		}
		if (!in.size && !zstd.is_mid_frame)
			return left ? wrong_size(&member) : NULL;
		ZSTD_outBuffer out = { plain, STEP };
		SM_TRY(sm_zstd_step(&zstd, &in, &out, zip->name, SM_NO_OFFSET, file->member));
		if (out.pos > left || (!in.size && !out.pos))
			return wrong_size(&member);
		SM_TRY(sm_source_append(to, plain, out.pos));
		left -= out.pos;
		if (callbacks)
			SM_TRY(sm_progress(callbacks, SM_STAGE_READING, file->size - left,
					   file->size));
	}
}
