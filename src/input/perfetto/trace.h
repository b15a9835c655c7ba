/*
 * All that a Perfetto trace says about profiles, free of sequences and their interned ids.
 *
 * It cannot go into a profile as it is read: packets are not in time order, and symbols and
 * deobfuscation maps come after the samples that they name. Strings and stacks are the trace's own.
 */
#pragma once

#include "input/perfetto/health.h"
#include "input/perfetto/tasks.h"
#include "profile/code.h"
#include "profile/stacks.h"
#include "symbols/android/proguard.h"

/* Mapping 0 stands for none. */
struct sm_trace_mapping {
	struct sm_trace_mapping_key {
		sm_string path, build_id; /* the id's raw bytes */
		uint64_t start, end;
		uint64_t offset;     /* of `start` in the file */
		uint64_t elf_offset; /* of the ELF image in the file, which may be an APK */
		uint64_t load_bias;
	} key;
};

enum sm_frame_role {
	SM_FRAME_CODE,
	SM_FRAME_CLASS,	       /* of an object in a Java heap */
	SM_FRAME_NATIVE_CLASS, /* the native memory that such an object owns */
};

struct sm_trace_frame {
	struct sm_trace_frame_key {
		uint64_t pc; /* as the ELF file's symbols count it */
		uint32_t mapping;
		sm_string name, source;
		uint32_t line;
		uint32_t role;
		sm_string kind; /* of code, such as "jit"; of a class, the kind of root; or 0 */
	} key;
};

struct sm_trace_symbol {
	struct sm_trace_symbol_key {
		sm_string path, build_id;
		uint64_t pc;
	} key;
	uint32_t first_line, line_count; /* innermost first */
};

/* Undoes the obfuscation of one Android package, or with a key of 0, of any. */
struct sm_trace_package {
	sm_string key;
	struct sm_proguard map;
};

struct sm_installed_package {
	sm_string name;
	uint32_t uid;
};

enum sm_sampler {
	SM_SAMPLER_PERF,
	SM_SAMPLER_STACK,
	SM_SAMPLER_STREAMING,
};

struct sm_trace_counter {
	struct sm_trace_counter_key {
		sm_string name, unit;
		uint64_t period;   /* or 0 */
		uint64_t scale;	   /* of its weights */
		uint32_t sequence; /* whose running totals it keeps */
		uint8_t sampler;
		bool is_total;	  /* it is recorded as a running total for each CPU */
		bool is_follower; /* it is read when another counter takes a sample */
		uint8_t unused;
	} key;
};

/* A sample with several counters is one of these for each. */
struct sm_trace_sample {
	int64_t time;
	uint64_t weight;
	uint32_t clock_plus_one; /* until the time is converted */
	uint32_t stack;		 /* 0 for a sample that counts for nothing */
	uint32_t thread, counter;
	uint32_t cpu;  /* or SM_NO_ID */
	uint32_t mode; /* numbered as perf does */
};

struct sm_trace_thread {
	struct sm_trace_thread_key {
		uint32_t machine;
		uint32_t pid, tid; /* either may be SM_NO_ID */
	} key;
};

struct sm_heap_amount {
	uint64_t count, size;
};

/* Running totals as it is read; once settled, what changed since the heap's previous dump. */
struct sm_heap_sample {
	struct sm_heap_amount allocated, freed;
	uint64_t callstack; /* the recorder's id, which keeps its totals apart */
	uint32_t stack;	    /* 0 for a sample that counts for nothing */
};

#define SM_ART_HEAP "com.android.art"
#define SM_JAVA_GRAPH_HEAP "java-heap"

/* One packet's share of a dump. Those that agree in process, heap and time make up the whole. */
struct sm_heap_dump {
	struct sm_stamp stamp, start;
	uint32_t machine, pid, sequence;
	uint32_t process; /* a lifetime, once settled */
	sm_string heap;
	bool is_graph; /* of Java objects: it stands alone, and all that it has is `allocated` */
	bool is_closed;
	uint64_t interval; /* the mean number of bytes between samples, or 0 */
	size_t first_sample, sample_count;
};

/* Start with sm_trace_read(). */
struct sm_trace {
	const char *file;
	struct sm_strings strings;
	struct sm_clocks clocks;
	struct sm_trace_tasks tasks;
	struct sm_trace_health health;

	SM_TABLE(struct sm_trace_mapping) mappings;
	SM_TABLE(struct sm_trace_frame) frames;
	struct sm_stacks stacks; /* of frames */

	SM_TABLE(struct sm_trace_symbol) symbols;
	SM_VEC(struct sm_named_line) lines;
	SM_TABLE(struct sm_trace_package) packages;
	SM_VEC(struct sm_installed_package) installed;

	SM_TABLE(struct sm_trace_counter) counters;
	SM_TABLE(struct sm_trace_thread) threads;
	SM_VEC(struct sm_trace_sample) samples;

	SM_VEC(struct sm_heap_dump) dumps; /* once settled, by process, heap and time */
	SM_VEC(struct sm_heap_sample) heap_samples;
};

void sm_trace_free(struct sm_trace *trace);

/* Converts times, and turns running totals into differences, once every packet has been read. */
struct sm_error *sm_trace_settle(struct sm_trace *trace);

struct sm_error *sm_trace_add_mapping(struct sm_trace *trace, struct sm_trace_mapping_key mapping,
				      uint32_t *ret);
struct sm_error *sm_trace_add_frame(struct sm_trace *trace, struct sm_trace_frame_key frame,
				    uint32_t *ret);

static inline const char *sm_trace_string(const struct sm_trace *trace, sm_string id)
{
	return sm_strings_get(&trace->strings, id).chars;
}

static inline struct sm_error *sm_trace_intern(struct sm_trace *trace, const char *text,
					       sm_string *ret)
{
	return sm_strings_intern(&trace->strings, sm_text_of(text), ret);
}

static inline bool sm_dumps_share_heap(const struct sm_heap_dump *a, const struct sm_heap_dump *b)
{
	return a->process == b->process && a->heap == b->heap && a->is_graph == b->is_graph;
}
