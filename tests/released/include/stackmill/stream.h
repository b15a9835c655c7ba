/*
 * A recording's events one by one, in time order and resolved. What a handler is given lasts for
 * its call; frames last for the whole stream. Times are nanoseconds on the recording's clock, or 0.
 */
#ifndef STACKMILL_STREAM_H
#define STACKMILL_STREAM_H

#include <stackmill/convert.h>
#include <stackmill/walk.h>

#define SM_NOT_RECORDED UINT32_MAX

struct sm_stream_comm {
	uint64_t time;
	uint32_t pid, tid;
	const char *name;
	bool is_exec;
};

struct sm_stream_mapping {
	uint64_t start, limit, offset;
	const char *path;
	const char *build_id; /**< empty if unknown, as it is without `names` if pipe mode tells it
				 late */
};

struct sm_stream_mmap {
	uint64_t time;
	uint32_t pid; /**< SM_NOT_RECORDED for the kernel */
	const struct sm_stream_mapping *mapping;
};

struct sm_stream_branch {
	const struct sm_frame *from, *to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint32_t cycles;
};

/** A sample of a group that is read together comes once for each member that has counted. */
struct sm_stream_sample {
	uint64_t time;
	const char *event;
	uint64_t weight;
	uint32_t pid, tid, cpu; /**< or SM_NOT_RECORDED */
	const char *thread_name, *process_name;
	uint64_t address;
	const struct sm_stream_mapping *mapping, *main_mapping; /**< NULL if there is none */
	const struct sm_frame *const *frames;			/**< leaf first, and unwound */
	size_t frame_count;
	const struct sm_stream_branch *const *branches; /**< the latest first */
	size_t branch_count;
};

/** A loss that perf reports twice comes once. */
struct sm_stream_loss {
	uint64_t time, count;
};

/** Handlers are optional, and run on the calling thread. One that returns false cancels. */
struct sm_stream_opts {
	size_t size;
	/** The callbacks, where symbols are, and the filters but `focus` and `ignore`. May be NULL.
	 */
	const struct sm_convert_opts *reading;
	bool names; /**< name the frames, for which the recording is read twice */
	void *context;
	bool (*comm)(void *context, const struct sm_stream_comm *comm);
	bool (*mmap)(void *context, const struct sm_stream_mmap *mmap);
	bool (*sample)(void *context, const struct sm_stream_sample *sample);
	bool (*loss)(void *context, const struct sm_stream_loss *loss);
};

struct sm_stream_counts {
	size_t size; /**< the caller sets it */
	uint64_t comms, mmaps, samples, lost_samples;
	uint64_t mapped_samples;	/**< whose own address is in a mapping */
	uint64_t unknown_event_samples; /**< which were left out */
};

/** For perf.data, simpleperf and PerfDataProto. `ret` may be NULL. */
SM_API struct sm_error *sm_stream_recording(const struct sm_input *recording,
					    const struct sm_stream_opts *opts,
					    struct sm_stream_counts *ret);

#endif
