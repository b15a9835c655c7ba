/* Runs from before and after a change: what differs, how sure that is, and whether it may pass. */
#ifndef STACKMILL_GATE_H
#define STACKMILL_GATE_H

#include <stackmill/tables.h>

/** One side of a comparison. Each profile is a run of the same work; the side is their mean. */
struct sm_runs {
	size_t size;
	const struct sm_profile *const *profiles;
	size_t count;
	const char *const *names; /**< what messages call each; may be NULL */
	size_t unread;		  /**< further runs that the caller could not read */
};

struct sm_gate_opts {
	size_t size;
	const struct sm_table_opts *table; /**< the value, the rows and their style; may be NULL */
	/** With `has_limit`: by how much the whole, or a row's self value, may grow. Like every
	 *  percentage here, it is of the earlier total. */
	double limit;
	/** A percentage, from 50 to below 100. Only growth that is this sure then fails, and the
	 *  limit defaults to 0. With 0, intervals are at 95% and do not bear on the verdict. */
	double confidence;
	/** That each run must have. 0 is 10; or 2 in folded stacks, which need not count samples.
	 */
	uint32_t min_samples;
	bool has_limit;
	bool exact_names; /**< match names and paths as they are, not by what is stable in them */
	char padding[2];  /**< never read */
};

enum sm_verdict {
	SM_VERDICT_NONE, /**< neither a limit nor a confidence was given */
	SM_VERDICT_PASS,
	SM_VERDICT_REGRESSION,
	SM_VERDICT_UNMEASURED, /**< a run is cut short, damaged or nearly empty */
};

/** The library makes this struct. Values are means for one run. */
struct sm_gate_row {
	const char *name; /**< NULL for the whole */
	const char *event, *unit;
	double self_before, self_after, total_before, total_after;
	/** The true change in the self value lies within this of the one seen, in all rows at once.
	 *  NaN if there is nothing to tell it from. */
	double margin;
	bool is_significant, fails;
};

/** It never changes, so threads may share it. */
struct sm_gate;

/**
 * The profiles must outlive the gate; nothing else need. A profile read with `two_columns` is given
 * as both sides. `opts` may be NULL.
 */
SM_API struct sm_error *sm_gate_new(const struct sm_runs *before, const struct sm_runs *after,
				    const struct sm_gate_opts *opts, struct sm_gate **ret);
/** Accepts NULL. */
SM_API void sm_gate_free(struct sm_gate *gate);

SM_API enum sm_verdict sm_gate_verdict(const struct sm_gate *gate);
/** One printable line, which lives as long as the gate. Empty if there is no verdict. */
SM_API const char *sm_gate_reason(const struct sm_gate *gate);

/** The whole, and then the rows that sm_gate_print() shows. Return false for SM_ERROR_CANCELLED. */
SM_API struct sm_error *sm_gate_rows(const struct sm_gate *gate,
				     bool (*visit)(void *context, const struct sm_gate_row *row),
				     void *context);

/** The index of each side's run with the median total: the two to draw a flame graph of. */
SM_API void sm_gate_median_runs(const struct sm_gate *gate, size_t *before, size_t *after);

/** As sm_print_diff(), with the verdict in JSON. */
SM_API struct sm_error *sm_gate_print(const struct sm_gate *gate, int fd);
/** The verdict and the table, for a comment on a pull request. */
SM_API struct sm_error *sm_gate_print_markdown(const struct sm_gate *gate, int fd);

#endif
