#pragma once

#include "base/arena.h"
#include "base/text.h"

/* NULL without memory. */
SM_PRINTF(2, 3) static inline char *sm_arena_format(struct sm_arena *arena, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	SM_AUTO_FREE char *text = sm_vformat(format, args);
	va_end(args);
	return text ? sm_arena_string(arena, sm_text_of(text)) : NULL;
}
