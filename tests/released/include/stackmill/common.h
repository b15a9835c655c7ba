/* What every part of the API shares. */
#ifndef STACKMILL_COMMON_H
#define STACKMILL_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SM_API extern "C" __attribute__((visibility("default")))
#else
#define SM_API __attribute__((visibility("default")))
#endif

/** The library's version, such as "0.1.0". */
SM_API const char *sm_version(void);

enum sm_stage {
	SM_STAGE_READING,
	SM_STAGE_NAMING,
	SM_STAGE_WRITING,
};

/** Both callbacks are optional, and run only on the thread that called the library. */
struct sm_callbacks {
	size_t size;
	void *context;
	/** `message` is one line of UTF-8 with no control characters, valid during the call. */
	void (*warning)(void *context, const char *message);
	/** `total` is 0 when unknown. Return false to end the call with SM_ERROR_CANCELLED. */
	bool (*progress)(void *context, enum sm_stage stage, uint64_t done, uint64_t total);
};

#endif
