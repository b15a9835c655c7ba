/* The source lines and instructions of a profile's functions, with their values. */
#ifndef STACKMILL_ANNOTATE_H
#define STACKMILL_ANNOTATE_H

#include <stackmill/convert.h>

/** Where binaries and their sources are. Lists of strings end with NULL; any pointer may be NULL.
 */
struct sm_source_opts {
	size_t size;
	/** What sm_convert() was given. Binaries are looked for in the same places. */
	const struct sm_convert_opts *reading;
	const char *const *folders; /**< each is tried with ever shorter ends of a source's path */
	const char *const *maps;    /**< "FROM=TO": what was compiled in FROM is now in TO */
};

#endif
