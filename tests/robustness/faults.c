#include "faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __asm__("__interceptor_" #name)
#else
#define REAL(name) __asm__("__libc_" #name)
#endif
void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *old, size_t size) REAL(realloc);

/* The sanitizer's own start-up allocates, before instrumented code can run. */
#define STAND_IN __attribute__((visibility("default"), no_sanitize("address")))
#define FAILS(kind) fails(kind, __builtin_return_address(0))

static atomic_long countdown[2];
static void *_Atomic victim;
static void *callers[32];
static int caller_count;

void plan_fault(enum fault kind, long spared)
{
	victim = NULL;
	backtrace(callers, 1); /* its first call loads a library, which an allocator must not */
	countdown[kind] = spared + 1;
}

const char *take_fault(void)
{
	Dl_info caller;
	countdown[FAULT_ALLOCATION] = countdown[FAULT_WRITE] = 0;
	return victim && dladdr(victim, &caller) ? caller.dli_fname : NULL;
}

void print_fault(void)
{
	backtrace_symbols_fd(callers, caller_count, STDERR_FILENO);
}

__attribute__((no_sanitize("address"))) static bool fails(enum fault kind, void *caller)
{
	if (countdown[kind] <= 0 || --countdown[kind])
		return false;
	victim = caller;
	caller_count = backtrace(callers, sizeof(callers) / sizeof(*callers));
	errno = kind == FAULT_WRITE ? ENOSPC : ENOMEM;
	return true;
}

STAND_IN void *malloc(size_t size)
{
	return FAILS(FAULT_ALLOCATION) ? NULL : real_malloc(size);
}

STAND_IN void *calloc(size_t count, size_t size)
{
	return FAILS(FAULT_ALLOCATION) ? NULL : real_calloc(count, size);
}

STAND_IN void *realloc(void *old, size_t size)
{
	return FAILS(FAULT_ALLOCATION) ? NULL : real_realloc(old, size);
}

/* The sanitizer's versions of these three would not call the ones above. */
STAND_IN void *reallocarray(void *old, size_t count, size_t size)
{
	size_t total;
	bool is_too_large = __builtin_mul_overflow(count, size, &total);
	return is_too_large || FAILS(FAULT_ALLOCATION) ? NULL : real_realloc(old, total);
}

static char *copy_text(const char *text, size_t length)
{
	char *copy = real_calloc(length + 1, 1);
	return copy ? memcpy(copy, text, length) : NULL;
}

STAND_IN char *strndup(const char *text, size_t most)
{
	return FAILS(FAULT_ALLOCATION) ? NULL : copy_text(text, strnlen(text, most));
}

STAND_IN char *strdup(const char *text)
{
	return FAILS(FAULT_ALLOCATION) ? NULL : copy_text(text, strlen(text));
}

/* glibc's frees memory twice if it fails half-way, so here it fails as a whole or not at all. */
STAND_IN int regcomp(regex_t *regex, const char *pattern, int flags)
{
	if (FAILS(FAULT_ALLOCATION))
		return REG_ESPACE;
	long left = atomic_exchange(&countdown[FAULT_ALLOCATION], 0);
	__typeof__(regcomp) *real_regcomp = dlsym(RTLD_NEXT, "regcomp");
	int status = real_regcomp(regex, pattern, flags);
	countdown[FAULT_ALLOCATION] = left;
	return status;
}

STAND_IN ssize_t write(int fd, const void *data, size_t size)
{
	return FAILS(FAULT_WRITE) ? -1 : syscall(SYS_write, fd, data, size);
}
