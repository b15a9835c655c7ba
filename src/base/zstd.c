#include "base/zstd.h"

#include "base/limits.h"
#include <zstd_errors.h>

struct sm_error *sm_zstd_step(struct sm_zstd *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
			      const char *file, uint64_t offset, const char *what)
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
	if (ZSTD_isError(hint))
		return sm_error_bad_data(file, offset, "%s is damaged: %s", what,
					 ZSTD_getErrorName(hint));
	zstd->is_mid_frame = hint != 0;
	zstd->consumed += in->pos - in_before;
	zstd->produced += out->pos - out_before;
	/* Deflate cannot come near this limit, so gzip needs no such check. */
	if (zstd->produced <= SM_LARGEST_RECORD)
		return NULL;
	return sm_check_limit(file, offset, "the factor by which the zstd data expands",
			      zstd->produced / zstd->consumed, SM_LARGEST_EXPANSION);
}

void sm_zstd_free(struct sm_zstd *zstd)
{
	ZSTD_freeDStream(zstd->stream);
}
