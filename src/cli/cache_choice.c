#include "cli/cache_choice.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A number of bytes, or one that ends in K, M, G or T. */
static bool parse_size(const char *text, uint64_t *ret)
{
	static const char units[] = "KMGT";
	char *end;
	unsigned long long number = strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	uint64_t scale = unit ? UINT64_C(1) << 10 * (unit - units + 1) : 1;
	return isdigit((unsigned char)*text) && !end[unit != NULL] &&
	       !__builtin_mul_overflow(number, scale, ret);
}

void choose_cache(struct sm_convert_opts *opts)
{
	static char folder[PATH_MAX];
	const char *size = getenv("STACKMILL_CACHE_SIZE");
	opts->cache_size = SM_DEFAULT_CACHE_SIZE;
	if (size && *size && !parse_size(size, &opts->cache_size)) {
		fputs("stackmill: warning: STACKMILL_CACHE_SIZE is not a size such as 500M or 4G, and is ignored\n",
		      stderr);
		opts->cache_size = SM_DEFAULT_CACHE_SIZE;
	}
	opts->cache_dir = opts->cache_size ? sm_cache_default_dir(folder, sizeof(folder)) : NULL;
}

bool set_no_cache(void *field, char *value)
{
	(void)value;
	*(const char **)field = NULL;
	return true;
}
