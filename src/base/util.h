/* Small helpers that the language lacks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SM_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define SM_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define SM_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define SM_MUST_USE __attribute__((warn_unused_result))
#define sm_likely(condition) __builtin_expect(!!(condition), 1)
#define sm_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Scope guards: `function` gets the variable's address when it goes out of scope. */
#define SM_GUARD(function) __attribute__((cleanup(function)))
#define SM_AUTO_FREE SM_GUARD(sm_free_pointer_at)

static inline void sm_free_pointer_at(void *address)
{
	void *pointer;
	memcpy(&pointer, address, sizeof(pointer));
	free(pointer);
}

/* Moves a pointer out of a guarded variable. */
#define sm_take(variable)                        \
	({                                       \
		__auto_type taken_ = (variable); \
		(variable) = NULL;               \
		taken_;                          \
	})

/* Zero-filled, and non-NULL for a count of 0. */
static inline void *sm_new_array(size_t count, size_t item_size)
{
	return calloc(count ? count : 1, item_size);
}

/*
 * Zero-filled, for a hash table. Its pages are read before they are written, so calloc's would
 * fault twice, and the second fault interrupts every other thread.
 */
static inline void *sm_new_table(size_t size)
{
	void *memory = malloc(size);
	if (memory)
		explicit_bzero(memory, size); /* the compiler makes calloc of a memset */
	return memory;
}

static inline uint64_t sm_saturating_add(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t sm_power_of_ten(unsigned exponent)
{
	uint64_t power = 1;
	while (exponent--)
		power *= 10;
	return power;
}

static inline bool sm_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool sm_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);
	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static inline const char *sm_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

/* Borrowed text that need not end in a NUL. */
struct sm_text {
	const char *chars;
	size_t length;
};

static inline struct sm_text sm_text_of(const char *string)
{
	return (struct sm_text){ string, strlen(string) };
}
