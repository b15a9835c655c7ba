/* Answers about a profile, as text for a descriptor or as rows. `opts` may always be NULL. */
#ifndef STACKMILL_TABLES_H
#define STACKMILL_TABLES_H

#include <stackmill/convert.h>

enum sm_style {
	SM_STYLE_TABLE, /**< for people; its layout may change */
	SM_STYLE_JSON,
	SM_STYLE_CSV,
};

enum sm_grouping {
	SM_BY_FUNCTION,
	SM_BY_FILE,
	SM_BY_LINE,
	SM_BY_BINARY,
	SM_BY_THREAD,
	SM_BY_ADDRESS, /**< named by binary and offset, as in "/bin/app+0x1a40" */
};

struct sm_table_opts {
	size_t size;
	enum sm_style style;
	uint32_t width; /**< in characters, that a table is shortened to fit; 0 is any */

	/* For top and diff. */
	uint32_t limit; /**< on rows; 0 is all */
	enum sm_grouping by;
	bool sorts_by_total; /**< and not by self */
	bool normalize;	     /**< scale the earlier profile to the later one's total */
	enum sm_weight weight;
	const char *event; /**< as in sm_write_opts */

	/* For top alone. The patterns are POSIX extended, and match the names of rows. */
	const char *callers; /**< list what calls the matches, with their values under each */
	const char *callees; /**< or what they call */
	bool as_tree;	     /**< a row is followed by its callees; with `callers`, its callers */
	double min_percent;  /**< leave out smaller totals, as a share of all or of the matches */
	/** What sm_convert() was given, to find the instructions at addresses. May be NULL. */
	const struct sm_convert_opts *reading;
};

/** The self and total value of each function, or other group. Recursion counts once. */
SM_API struct sm_error *sm_print_top(const struct sm_profile *profile, int fd,
				     const struct sm_table_opts *opts);

/**
 * The largest changes, with groups matched by name. `growth` may be NULL. It gets the most that the
 * whole, or the self value of any group, has grown, in percent of the earlier total.
 */
SM_API struct sm_error *sm_print_diff(const struct sm_profile *before,
				      const struct sm_profile *after, int fd,
				      const struct sm_table_opts *opts, double *growth);

/** The library makes these structs. Values are in `unit`; strings last for the visit. */
struct sm_top_row {
	const char *name;
	const char *binary; /**< empty if it has none, and NULL if it has several */
	const char *event, *unit;
	double self, total;
	double whole; /**< of the profile */

	/* Since 0.2, and only from sm_profile_top(). */
	const char *host; /**< the real function with most of what is inlined of it, or NULL */
	uint32_t depth;	  /**< in a tree */
	bool is_inlined;  /**< everywhere; in a tree, at this row */
};

struct sm_diff_row {
	const struct sm_top_row *before, *after; /**< `before` is scaled if `normalize` is set */
};

/** The rows of sm_print_top() and sm_print_diff(), in order. Return false for SM_ERROR_CANCELLED.
 */
SM_API struct sm_error *sm_profile_top(const struct sm_profile *profile,
				       const struct sm_table_opts *opts,
				       bool (*visit)(void *context, const struct sm_top_row *row),
				       void *context);
SM_API struct sm_error *sm_profile_diff(const struct sm_profile *before,
					const struct sm_profile *after,
					const struct sm_table_opts *opts,
					bool (*visit)(void *context, const struct sm_diff_row *row),
					void *context);

/** Events, binaries, a diagnosis and, if it was converted with `split`, processes. Not as CSV. */
SM_API struct sm_error *sm_print_info(const struct sm_profile *profile, int fd,
				      const struct sm_table_opts *opts);

/** Every record of a recording, in the order of the file. `callbacks` may be NULL. */
SM_API struct sm_error *sm_print_records(const struct sm_input *recording, int fd,
					 const struct sm_callbacks *callbacks,
					 const struct sm_table_opts *opts);

/**
 * Runs SQL on the inputs, or on one database that sm_profile_write() made. It can change no file.
 * `reading` may be NULL. `skipped` may be NULL too; it gets SM_STAT_SKIPPED_INPUTS.
 */
SM_API struct sm_error *sm_query(const struct sm_input *inputs, size_t count,
				 const struct sm_convert_opts *reading, const char *sql, int fd,
				 const struct sm_table_opts *opts, uint64_t *skipped);

#endif
