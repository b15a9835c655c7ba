/* The source lines and instructions of a profile's functions, with their values. */
#ifndef STACKMILL_ANNOTATE_H
#define STACKMILL_ANNOTATE_H

#include <stackmill/tables.h>

/** Where binaries and their sources are. Lists of strings end with NULL; any pointer may be NULL.
 */
struct sm_source_opts {
	size_t size;
	/** What sm_convert() was given. Binaries are looked for in the same places. */
	const struct sm_convert_opts *reading;
	const char *const *folders; /**< each is tried with ever shorter ends of a source's path */
	const char *const *maps;    /**< "FROM=TO": what was compiled in FROM is now in TO */
};

struct sm_annotate_opts {
	size_t size;
	const char
		*function;   /**< POSIX extended regex, which inlined ones match too; NULL is all */
	uint32_t limit;	     /**< on functions, from the hottest on; 0 is all */
	enum sm_style style; /**< SM_STYLE_TABLE or SM_STYLE_JSON */
	uint32_t width;	     /**< in characters, at which rows of text are cut; 0 is 400 */
	enum sm_weight weight;
	const char *event; /**< as in sm_write_opts */
	bool instructions; /**< with branch counts, if the profile was converted with `branches` */
	bool full;	   /**< leave out nothing for having little value */
	bool color;	   /**< mark hot rows for a terminal */
	const struct sm_source_opts *sources;
};

/**
 * The hottest functions, line by line. It reads the source files that the profile names, whatever
 * they are. What cannot be found is said in the output, and is no error. `opts` may be NULL.
 */
SM_API struct sm_error *sm_print_annotation(const struct sm_profile *profile, int fd,
					    const struct sm_annotate_opts *opts);

#endif
