/* Errors are values: they say what went wrong, in which file and where. */
#ifndef STACKMILL_ERROR_H
#define STACKMILL_ERROR_H

#include <stackmill/common.h>

struct sm_error;

enum sm_error_code {
	SM_ERROR_NO_MEMORY = 1,
	SM_ERROR_SYSTEM,   /**< a file could not be opened, read or written */
	SM_ERROR_BAD_DATA, /**< an input is damaged, or is no recording */
	SM_ERROR_USAGE,	   /**< an option is wrong, whatever the input */
	SM_ERROR_MISMATCH, /**< an option asks for something that the input lacks */
	SM_ERROR_CANCELLED,
};

#define SM_NO_OFFSET UINT64_MAX

SM_API enum sm_error_code sm_error_code(const struct sm_error *err);

/** One line of UTF-8 that includes the file and the offset. Lives as long as `err`. */
SM_API const char *sm_error_message(const struct sm_error *err);

/** The file concerned, or NULL. Lives as long as `err`. */
SM_API const char *sm_error_file(const struct sm_error *err);

/** The byte offset in that file (in its content, if it is compressed), or SM_NO_OFFSET. */
SM_API uint64_t sm_error_offset(const struct sm_error *err);

/** Accepts NULL. */
SM_API void sm_error_free(struct sm_error *err);

#endif
