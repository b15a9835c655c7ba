#include "base/zstd.h"

#include "base/limits.h"
#include <zstd_errors.h>

enum { BLOCK_HEADER_SIZE = 3 };

struct sm_error *sm_zstd_try(struct sm_zstd *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
			     const char *file, uint64_t offset, const char **fault)
{
	if (!zstd->stream) {
		SM_TRY_ALLOC(zstd->stream = ZSTD_createDStream());
		if (zstd->allows_long_window)
			ZSTD_DCtx_setParameter(
				zstd->stream, ZSTD_d_windowLogMax,
				ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	}
	size_t in_before = in->pos, out_before = out->pos;
	size_t hint = ZSTD_decompressStream(zstd->stream, out, in);
	SM_TRY_ALLOC(ZSTD_getErrorCode(hint) != ZSTD_error_memory_allocation);
	*fault = ZSTD_isError(hint) ? ZSTD_getErrorName(hint) : NULL;
	if (*fault || (in->pos == in_before && out->pos == out_before))
		return NULL;
	zstd->is_mid_frame = hint != 0;
	zstd->is_mid_block = hint && hint != BLOCK_HEADER_SIZE; /* it is the size wanted next */
	zstd->consumed += in->pos - in_before;
	zstd->produced += out->pos - out_before;
	/* Deflate cannot come near this limit, so gzip needs no such check. */
	if (zstd->produced <= SM_LARGEST_RECORD)
		return NULL;
	return sm_check_limit(file, offset, "the factor by which the zstd data expands",
			      zstd->produced / zstd->consumed, SM_LARGEST_EXPANSION);
}

struct sm_error *sm_zstd_step(struct sm_zstd *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
			      const char *file, uint64_t offset, const char *what)
{
	const char *fault;
	SM_TRY(sm_zstd_try(zstd, in, out, file, offset, &fault));
	return fault ? sm_error_bad_data(file, offset, "%s is damaged: %s", what, fault) : NULL;
}

void sm_zstd_restart(struct sm_zstd *zstd)
{
	if (zstd->stream)
		ZSTD_DCtx_reset(zstd->stream, ZSTD_reset_session_only);
	zstd->is_mid_frame = zstd->is_mid_block = false;
}

void sm_zstd_free(struct sm_zstd *zstd)
{
	ZSTD_freeDStream(zstd->stream);
}
