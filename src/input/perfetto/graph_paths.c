/* From a graph of objects to a tree of classes, by a breadth-first search from the roots. */
#include "input/perfetto/graph.h"

enum {
	/* Each path is written in full, so a linked list would cost the square of its length. */
	LONGEST_PATH = 1000,
	MOST_SUPERCLASSES = 256, /* ends a cycle */
	ROOT_VM_INTERNAL = 13,
};

/* An object can be a root for many reasons; those of higher rank explain more. */
static const struct root_type {
	const char *name;
	int rank;
} root_types[] = {
	{ "ROOT_UNKNOWN", 0 },		 { "ROOT_JNI_GLOBAL", 2 },   { "ROOT_JNI_LOCAL", 1 },
	{ "ROOT_JAVA_FRAME", 0 },	 { "ROOT_NATIVE_STACK", 0 }, { "ROOT_STICKY_CLASS", 3 },
	{ "ROOT_THREAD_BLOCK", 0 },	 { "ROOT_MONITOR_USED", 0 }, { "ROOT_THREAD_OBJECT", 0 },
	{ "ROOT_INTERNED_STRING", 0 },	 { "ROOT_FINALIZING", 0 },   { "ROOT_DEBUGGER", 0 },
	{ "ROOT_REFERENCE_CLEANUP", 0 }, { "ROOT_VM_INTERNAL", 0 },  { "ROOT_JNI_MONITOR", 0 },
};

/* Path 0 is the empty one. */
struct path {
	struct path_key {
		uint32_t parent, frame;
	} key;
	uint32_t depth;
	struct sm_heap_amount amount;
};

struct root {
	const struct sm_graph_object *object;
	const char *class_name;
	const struct root_type *type;
	size_t order;
};

struct search {
	const struct sm_heap_graph *graph;
	struct sm_trace *trace;
	SM_TABLE(struct path) paths;
	SM_VEC(struct root) roots;
	struct sm_ids queue;   /* objects */
	uint32_t *path_of;     /* by object; 0 until it is reached */
	uint64_t *native_size; /* by object */
	uint32_t *frame_of;    /* by type, plus one */
	uint64_t shortened;
};

static void free_search(struct search *self)
{
	sm_table_free(&self->paths);
	sm_vec_free(&self->roots);
	sm_vec_free(&self->queue);
	free(self->path_of);
	free(self->native_size);
	free(self->frame_of);
}

static const struct sm_graph_type *type_of(const struct sm_heap_graph *graph,
					   const struct sm_graph_object *object)
{
	return sm_table_find(&graph->types, &object->type);
}

static bool field_is(const struct search *self, uint64_t id, const char *name)
{
	const struct sm_graph_name *field = sm_table_find(&self->graph->fields, &id);
	return field && strcmp(sm_trace_string(self->trace, field->text), name) == 0;
}

/* Which of an object's references is in that field; `reference_count` if none is. */
static size_t find_field(const struct search *self, const struct sm_graph_object *object,
			 const char *name)
{
	const struct sm_heap_graph *graph = self->graph;
	const uint64_t *numbers = graph->numbers.items;
	size_t own = object->first + object->reference_count + object->internal_count, at = 0;
	for (; at < SM_MIN(object->field_count, object->reference_count); at++)
		if (field_is(self, numbers[own + at], name))
			return at;

	const struct sm_graph_type *type = object->field_count ? NULL : type_of(graph, object);
	for (size_t level = 0; type && level < MOST_SUPERCLASSES; level++) {
		for (size_t i = 0; i < type->field_count && at < object->reference_count; i++, at++)
			if (field_is(self, numbers[type->first_field + i], name))
				return at;
		type = type->superclass ? sm_table_find(&graph->types, &type->superclass) : NULL;
	}
	return object->reference_count;
}

static const struct sm_graph_object *target_at(const struct sm_heap_graph *graph,
					       const struct sm_graph_object *object, size_t at)
{
	const uint64_t *id = &graph->numbers.items[object->first + at];
	return *id ? sm_table_find(&graph->objects, id) : NULL;
}

/* `object` may be NULL. */
static const struct sm_graph_object *follow(const struct search *self,
					    const struct sm_graph_object *object, const char *field)
{
	size_t at = object ? find_field(self, object, field) : 0;
	return object && at < object->reference_count ? target_at(self->graph, object, at) : NULL;
}

static const char referent_field[] = "java.lang.ref.Reference.referent";

static void find_native_sizes(struct search *self)
{
	const struct sm_heap_graph *graph = self->graph;
	sm_string cleaner_name =
		sm_strings_find(&self->trace->strings, sm_text_of("sun.misc.Cleaner"));
	if (!cleaner_name || !graph->registries.count)
		return;
	sm_for_each(cleaner, &graph->objects) {
		const struct sm_graph_type *type = type_of(graph, cleaner);
		/* A cleaner that has run points to itself. */
		if (!type || type->name != cleaner_name ||
		    follow(self, cleaner, "sun.misc.Cleaner.next") == cleaner)
			continue;
		const struct sm_graph_object *owner = follow(self, cleaner, referent_field);
		const struct sm_graph_object *holder =
			follow(self, follow(self, cleaner, "sun.misc.Cleaner.thunk"),
			       "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0");
		const struct sm_graph_registry *registry =
			holder ? sm_table_find(&graph->registries, &holder->key) : NULL;
		if (owner && registry)
			self->native_size[sm_table_id(&graph->objects, owner)] += registry->size;
	}
}

/* The class's file serves as the frame's mapping, which tells its package. */
static struct sm_error *class_frame(struct search *self, const struct sm_graph_type *type,
				    uint32_t *ret)
{
	uint32_t *known = type ? &self->frame_of[sm_table_id(&self->graph->types, type)] : NULL;
	if (known && *known) {
		*ret = *known - 1;
		return NULL;
	}
	const struct sm_graph_name *location =
		type ? sm_table_find(&self->graph->locations, &type->location) : NULL;
	struct sm_trace_mapping_key file = { .path = location ? location->text : 0 };
	struct sm_trace_frame_key frame = { .role = SM_FRAME_CLASS, .name = type ? type->name : 0 };
	if (!frame.name)
		SM_TRY(sm_trace_intern(self->trace, "[unknown]", &frame.name));
	SM_TRY(sm_trace_add_mapping(self->trace, file, &frame.mapping));
	SM_TRY(sm_trace_add_frame(self->trace, frame, ret));
	if (known)
		*known = *ret + 1;
	return NULL;
}

static struct sm_error *count_under(struct search *self, struct path_key key, uint64_t size,
				    uint32_t *ret)
{
	struct path *path = sm_table_put(&self->paths, &key);
	SM_TRY_ALLOC(path);
	path->depth = self->paths.items[key.parent].depth + 1;
	path->amount.count++;
	path->amount.size += size;
	*ret = sm_table_id(&self->paths, path);
	return NULL;
}

/* `root_type` is NULL for an object that is reached from `parent`. */
static struct sm_error *reach(struct search *self, const struct sm_graph_object *object,
			      uint32_t parent, const char *root_type)
{
	struct sm_trace *trace = self->trace;
	const struct sm_graph_type *type = type_of(self->graph, object);
	uint32_t id = sm_table_id(&self->graph->objects, object), native_path;
	struct path_key key = { .parent = parent };
	SM_TRY(class_frame(self, type, &key.frame));
	struct sm_trace_frame_key frame = trace->frames.items[key.frame].key;
	if (root_type) {
		SM_TRY(sm_trace_intern(trace, root_type, &frame.kind));
		SM_TRY(sm_trace_add_frame(trace, frame, &key.frame));
	}
	if (self->paths.items[parent].depth > LONGEST_PATH) {
		key.parent = self->paths.items[parent].key.parent;
		self->shortened++;
	}
	SM_TRY(count_under(self, key, object->size || !type ? object->size : type->size,
			   &self->path_of[id]));
	SM_TRY_ALLOC(sm_vec_push(&self->queue, id));
	if (!self->native_size[id])
		return NULL;

	frame.role = SM_FRAME_NATIVE_CLASS;
	key.parent = self->path_of[id];
	SM_TRY(sm_trace_add_frame(trace, frame, &key.frame));
	return count_under(self, key, self->native_size[id], &native_path);
}

/* An object's best reason for being a root comes first. */
static int compare_roots(const void *left, const void *right)
{
	const struct root *a = left, *b = right;
	int order = strcmp(a->class_name, b->class_name);
	if (order || a->object != b->object)
		return order ? order : SM_COMPARE(a->object, b->object);
	return a->type->rank != b->type->rank ? SM_COMPARE(b->type->rank, a->type->rank)
					      : SM_COMPARE(a->order, b->order);
}

/* `object` may be NULL. */
static struct sm_error *add_root(struct search *self, const struct sm_graph_object *object,
				 uint32_t reason)
{
	if (!object)
		return NULL;
	const struct sm_graph_type *type = type_of(self->graph, object);
	struct root root = { object, sm_trace_string(self->trace, type ? type->name : 0),
			     &root_types[reason < SM_COUNT_OF(root_types) ? reason : 0],
			     self->roots.count };
	SM_TRY_ALLOC(sm_vec_push(&self->roots, root));
	return NULL;
}

/* In the order of their class names, so that ties are settled alike in every dump. */
static struct sm_error *reach_roots(struct search *self)
{
	const struct sm_heap_graph *graph = self->graph;
	sm_for_each(given, &graph->roots)
		SM_TRY(add_root(self, sm_table_find(&graph->objects, &given->object), given->type));
	sm_for_each(object, &graph->objects)
		if (object->is_immortal)
			SM_TRY(add_root(self, object, ROOT_VM_INTERNAL));
	sm_vec_sort(&self->roots, compare_roots);
	sm_for_each(root, &self->roots)
		if (!self->path_of[sm_table_id(&graph->objects, root->object)])
			SM_TRY(reach(self, root->object, 0, root->type->name));
	return NULL;
}

static struct sm_error *reach_targets(struct search *self, uint32_t id)
{
	const struct sm_heap_graph *graph = self->graph;
	const struct sm_graph_object *object = &graph->objects.items[id];
	const struct sm_graph_type *type = type_of(graph, object);
	size_t weak = type && type->is_weak ? find_field(self, object, referent_field)
					    : object->reference_count;
	for (size_t at = 0; at < (size_t)object->reference_count + object->internal_count; at++) {
		const struct sm_graph_object *target = target_at(graph, object, at);
		if (target && (at != weak || at >= object->reference_count) &&
		    !self->path_of[sm_table_id(&graph->objects, target)])
			SM_TRY(reach(self, target, self->path_of[id], NULL));
	}
	return NULL;
}

static struct sm_error *add_samples(struct search *self)
{
	SM_AUTO_VEC struct sm_ids frames = { 0 };
	const struct path *paths = self->paths.items;
	for (uint32_t id = 1; id < self->paths.count; id++) {
		struct sm_heap_sample sample = { .allocated = paths[id].amount };
		frames.count = 0;
		for (uint32_t at = id; at; at = paths[at].key.parent)
			SM_TRY_ALLOC(sm_vec_push(&frames, paths[at].key.frame));
		SM_TRY(sm_stacks_intern(&self->trace->stacks, frames.items, frames.count, NULL,
					&sample.stack));
		SM_TRY_ALLOC(sm_vec_push(&self->trace->heap_samples, sample));
	}
	return NULL;
}

struct sm_error *sm_heap_graph_add_paths(const struct sm_heap_graph *graph, struct sm_trace *trace)
{
	SM_GUARD(free_search)
	struct search self = {
		.graph = graph,
		.trace = trace,
		.path_of = sm_new_array(graph->objects.count, sizeof(*self.path_of)),
		.native_size = sm_new_array(graph->objects.count, sizeof(*self.native_size)),
		.frame_of = sm_new_array(graph->types.count, sizeof(*self.frame_of)),
	};
	const struct path_key empty = { UINT32_MAX, UINT32_MAX };
	SM_TRY_ALLOC(self.path_of && self.native_size && self.frame_of);
	SM_TRY_ALLOC(sm_table_put(&self.paths, &empty));

	find_native_sizes(&self);
	SM_TRY(reach_roots(&self));
	for (size_t next = 0; next < self.queue.count; next++)
		SM_TRY(reach_targets(&self, self.queue.items[next]));
	SM_TRY(sm_trace_note(&trace->health, SM_TROUBLE_PATH_TOO_LONG, graph->dump.pid,
			     self.shortened));
	return add_samples(&self);
}
