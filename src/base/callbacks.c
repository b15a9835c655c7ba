#include "base/callbacks.h"

#include "base/text.h"

struct sm_error *sm_warn(const struct sm_callbacks *callbacks, const char *format, ...)
{
	if (!callbacks->warning)
		return NULL;
	va_list args;
	va_start(args, format);
	SM_AUTO_FREE char *raw = sm_vformat(format, args);
	va_end(args);

	SM_AUTO_FREE char *message = raw ? sm_format_printable("%s", raw) : NULL;
	SM_TRY_ALLOC(message);
	callbacks->warning(callbacks->context, message);
	return NULL;
}

struct sm_error *sm_progress(const struct sm_callbacks *callbacks, enum sm_stage stage,
			     uint64_t done, uint64_t total)
{
	if (!callbacks->progress || callbacks->progress(callbacks->context, stage, done, total))
		return NULL;
	return sm_error_cancelled();
}

struct sm_error *sm_reading_progress(const struct sm_callbacks *callbacks,
				     const struct sm_source *source, uint64_t offset)
{
	uint64_t done, total;
	sm_source_progress(source, offset, &done, &total);
	return sm_progress(callbacks, SM_STAGE_READING, done, total);
}
