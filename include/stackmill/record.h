/* From running programs to a profile, with no perf and no recording in between. */
#ifndef STACKMILL_RECORD_H
#define STACKMILL_RECORD_H

#include <stackmill/rewrite.h>

enum sm_call_graph {
	SM_CALL_GRAPH_DWARF, /**< unwinds copies of the stack, so any code has its callers */
	SM_CALL_GRAPH_FP,    /**< cheaper, but only for code with frame pointers */
};

/** Give a command, processes or the whole system. A command beside the others only times them. */
struct sm_recorder_opts {
	size_t size;
	/** The callbacks, the filters, and where names are. May be NULL. What it points to must
	 *  outlive the recorder. */
	const struct sm_convert_opts *reading;
	const char *const *command; /**< to look up in PATH, with its arguments; ends with NULL */
	struct sm_id_set pids;	    /**< processes that are running already */
	/** As perf names them; ends with NULL. NULL is cycles, or else cpu-clock. */
	const char *const *events;
	uint64_t duration; /**< in nanoseconds; 0 is until what is recorded has ended */
	uint64_t interval; /**< in nanoseconds, for each profile; 0 makes only one */
	enum sm_call_graph call_graph;
	uint32_t frequency; /**< samples a second, for each event; 0 is 999 */
	uint32_t
		stack_size; /**< bytes to copy, up to 65528; 0 chooses by the room in the buffers */
	bool whole_system;
	bool off_cpu;	       /**< also measure where threads wait, as the event "offcpu-time" */
	bool no_jit;	       /**< do not ask runtimes for the names of their code */
	bool stdout_to_stderr; /**< of the command, for a caller whose own output goes there */
};

/** For one thread at a time, except for sm_recorder_stop(). */
struct sm_recorder;

/**
 * Starts the command, if any, and the recording. It raises this process's soft limit on open
 * files. If the command cannot be run, the error's file is the command's first word.
 */
SM_API struct sm_error *sm_recorder_start(const struct sm_recorder_opts *opts,
					  struct sm_recorder **ret);

/** The command's process, or 0. It is the caller's child, to signal and to wait for. */
SM_API uint32_t sm_recorder_pid(const struct sm_recorder *recorder);

/**
 * Unwinds samples as they come, until the interval or the recording ends, and gives their profile.
 * Call it soon: samples wait for it in memory, and are lost beyond a limit.
 */
SM_API struct sm_error *sm_recorder_read(struct sm_recorder *recorder, struct sm_profile **ret);

/** The same, but writes a perf.data with unwound stacks, as sm_rewrite() does. */
SM_API struct sm_error *sm_recorder_write(struct sm_recorder *recorder, const char *path, int fd,
					  struct sm_rewrite_counts *ret);

/** Whether the last interval has been taken, or a failure has ended the recording. */
SM_API bool sm_recorder_is_done(const struct sm_recorder *recorder);

/** Ends the recording, and keeps what it has. Safe in any thread, and in a signal handler. */
SM_API void sm_recorder_stop(struct sm_recorder *recorder);

/** Leaves the command running. Accepts NULL. */
SM_API void sm_recorder_free(struct sm_recorder *recorder);

#endif
