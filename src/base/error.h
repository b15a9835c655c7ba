/* Making errors. None of these returns NULL: without memory they return the no-memory error. */
#pragma once

#include "base/util.h"
#include <stackmill/error.h>

/* Returns from the calling function if `call` fails. */
#define SM_TRY(call)                                  \
	do {                                          \
		struct sm_error *try_error_ = (call); \
		if (sm_unlikely(try_error_))          \
			return try_error_;            \
	} while (0)

/* The same for a call that gives false or NULL when memory runs out. */
#define SM_TRY_ALLOC(call)                           \
	do {                                         \
		if (sm_unlikely(!(call)))            \
			return sm_error_no_memory(); \
	} while (0)

#define SM_MAKES_ERROR __attribute__((cold, returns_nonnull, warn_unused_result))

SM_MAKES_ERROR struct sm_error *sm_error_no_memory(void);

/* `file` may be NULL, and `offset` SM_NO_OFFSET. */
SM_MAKES_ERROR SM_PRINTF(4, 5) struct sm_error *sm_error_new(enum sm_error_code code,
							     const char *file, uint64_t offset,
							     const char *format, ...);

/* "FILE: cannot ACTION: " and the text of errno. */
SM_MAKES_ERROR struct sm_error *sm_error_system(const char *file, const char *action);

/* The static analyzer ignores returns_nonnull, so it is told again at each call. */
static inline struct sm_error *sm_error_made(struct sm_error *err)
{
	if (!err)
		__builtin_unreachable();
	return err;
}
#define sm_error_no_memory() sm_error_made((sm_error_no_memory)())
#define sm_error_new(...) sm_error_made((sm_error_new)(__VA_ARGS__))
#define sm_error_system(...) sm_error_made((sm_error_system)(__VA_ARGS__))

#define sm_error_bad_data(file, offset, ...) \
	sm_error_new(SM_ERROR_BAD_DATA, file, offset, __VA_ARGS__)
#define sm_error_usage(...) sm_error_new(SM_ERROR_USAGE, NULL, SM_NO_OFFSET, __VA_ARGS__)
#define sm_error_mismatch(file, ...) \
	sm_error_new(SM_ERROR_MISMATCH, file, SM_NO_OFFSET, __VA_ARGS__)
#define sm_error_cancelled() sm_error_new(SM_ERROR_CANCELLED, NULL, SM_NO_OFFSET, "cancelled")
