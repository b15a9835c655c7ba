/* The objects of a Java heap and their references, from its first packet to its last. */
#pragma once

#include "input/perfetto/trace.h"

struct sm_graph_object {
	uint64_t key;
	uint64_t type, size;
	/* In `numbers`: the references, the runtime's own, and then the fields that it lists. */
	size_t first;
	uint32_t reference_count, internal_count, field_count;
	bool is_immortal; /* in a space that is never collected, which makes it a root */
};

struct sm_graph_type {
	uint64_t key;
	uint64_t size, superclass, location;
	size_t first_field; /* in `numbers` */
	uint32_t field_count;
	sm_string name;
	bool is_weak; /* its referent is not kept alive */
};

struct sm_graph_name {
	uint64_t key;
	sm_string text;
};

/* A NativeAllocationRegistry: each object that is registered with it owns this many bytes. */
struct sm_graph_registry {
	uint64_t key, size;
};

struct sm_graph_root {
	uint64_t object;
	uint32_t type;
};

struct sm_heap_graph {
	struct sm_heap_dump dump;
	uint64_t next_index, last_object;
	uint32_t space; /* of the last object */
	bool is_incomplete;
	SM_TABLE(struct sm_graph_object) objects;
	SM_TABLE(struct sm_graph_type) types;
	SM_TABLE(struct sm_graph_name) fields, locations;
	SM_TABLE(struct sm_graph_registry) registries;
	SM_VEC(struct sm_graph_root) roots;
	SM_VEC(uint64_t) numbers;
};

/* Accepts NULL. */
void sm_heap_graph_free(struct sm_heap_graph *graph);

/* Adds the graph to the trace as a dump, frees it, and sets it to NULL. */
struct sm_error *sm_heap_graph_finish(struct sm_heap_graph **graph, struct sm_trace *trace);

/* Appends a heap sample for each path of classes by which objects are nearest to a root. */
struct sm_error *sm_heap_graph_add_paths(const struct sm_heap_graph *graph, struct sm_trace *trace);
