#include "input/perfetto/graph.h"

#include "input/perfetto/payloads.h"

enum {
	SPACE_ZYGOTE = 2,
	SPACE_BOOT_IMAGE = 3,
	KIND_WEAK_REFERENCE = 9,
	KIND_PHANTOM_REFERENCE = 11, /* and a finalizer's is between them */
};

void sm_heap_graph_free(struct sm_heap_graph *graph)
{
	if (!graph)
		return;
	sm_table_free(&graph->objects);
	sm_table_free(&graph->types);
	sm_table_free(&graph->fields);
	sm_table_free(&graph->locations);
	sm_table_free(&graph->registries);
	sm_vec_free(&graph->roots);
	sm_vec_free(&graph->numbers);
	free(graph);
}

static struct sm_error *add_object(struct sm_heap_graph *graph, const Sm__Pf__Object *given)
{
	uint64_t id = given->has_id_delta ? graph->last_object + given->id_delta : given->id;
	struct sm_graph_object *object = sm_table_put(&graph->objects, &id);
	SM_TRY_ALLOC(object);
	graph->last_object = id;
	graph->space = given->has_space ? given->space : graph->space;
	*object = (struct sm_graph_object){
		.key = id,
		.type = given->type,
		.size = given->size,
		.first = graph->numbers.count,
		.reference_count = (uint32_t)given->n_references,
		.internal_count = (uint32_t)given->n_internal_references,
		.field_count = (uint32_t)given->n_fields,
		.is_immortal = graph->space == SPACE_ZYGOTE || graph->space == SPACE_BOOT_IMAGE,
	};
	for (size_t i = 0; i < given->n_references; i++) {
		uint64_t target = given->references[i];
		SM_TRY_ALLOC(
			sm_vec_push(&graph->numbers, target ? target + given->reference_base : 0));
	}
	SM_TRY_ALLOC(sm_vec_append(&graph->numbers, given->internal_references,
				   given->n_internal_references));
	SM_TRY_ALLOC(sm_vec_append(&graph->numbers, given->fields, given->n_fields));
	if (!given->has_registry_size)
		return NULL;
	struct sm_graph_registry *registry = sm_table_put(&graph->registries, &id);
	SM_TRY_ALLOC(registry);
	registry->size = given->registry_size & ~UINT64_C(1); /* the low bit is a flag */
	return NULL;
}

static struct sm_error *add_type(struct sm_heap_graph *graph, struct sm_trace *trace,
				 const Sm__Pf__Type *given)
{
	struct sm_graph_type *type = sm_table_put(&graph->types, &given->id);
	SM_TRY_ALLOC(type);
	*type = (struct sm_graph_type){
		.key = given->id,
		.size = given->size,
		.superclass = given->superclass,
		.location = given->location,
		.first_field = graph->numbers.count,
		.field_count = (uint32_t)given->n_fields,
		.is_weak =
			given->kind >= KIND_WEAK_REFERENCE && given->kind <= KIND_PHANTOM_REFERENCE,
	};
	SM_TRY_ALLOC(sm_vec_append(&graph->numbers, given->fields, given->n_fields));
	return sm_trace_intern_bytes(trace, given->name, &type->name);
}

/* Newer recorders put the field's type and a space before its name. */
static struct sm_text without_type(struct sm_text field)
{
	const char *space = memrchr(field.chars, ' ', field.length);
	size_t skipped = space ? (size_t)(space - field.chars) + 1 : 0;
	return (struct sm_text){ field.chars + skipped, field.length - skipped };
}

static struct sm_error *add_contents(struct sm_heap_graph *graph, struct sm_trace *trace,
				     const Sm__Pf__HeapGraph *given)
{
	for (size_t i = 0; i < given->n_objects; i++)
		SM_TRY(add_object(graph, given->objects[i]));
	for (size_t i = 0; i < given->n_types; i++)
		SM_TRY(add_type(graph, trace, given->types[i]));
	for (size_t i = 0; i < given->n_field_names; i++) {
		const Sm__Pf__String *field = given->field_names[i];
		struct sm_graph_name *name = sm_table_put(&graph->fields, &field->iid);
		SM_TRY_ALLOC(name);
		SM_TRY(sm_strings_intern(&trace->strings,
					 without_type(sm_text_of_bytes(field->text)), &name->text));
	}
	for (size_t i = 0; i < given->n_locations; i++) {
		struct sm_graph_name *name =
			sm_table_put(&graph->locations, &given->locations[i]->iid);
		SM_TRY_ALLOC(name);
		SM_TRY(sm_trace_intern_bytes(trace, given->locations[i]->text, &name->text));
	}
	for (size_t i = 0; i < given->n_roots; i++) {
		const Sm__Pf__Root *root = given->roots[i];
		for (size_t k = 0; k < root->n_objects; k++)
			SM_TRY_ALLOC(
				sm_vec_push(&graph->roots, (struct sm_graph_root){ root->objects[k],
										   root->type }));
	}
	return NULL;
}

/* So that an empty profile is not taken for an empty heap. */
static struct sm_error *add_apology(struct sm_trace *trace)
{
	struct sm_heap_sample sample = { .allocated = { 1, 1 } };
	struct sm_trace_frame_key frame = { .role = SM_FRAME_CLASS };
	uint32_t id;
	SM_TRY(sm_trace_intern(trace, "ERROR: INCOMPLETE GRAPH (try increasing buffer size)",
			       &frame.name));
	SM_TRY(sm_trace_add_frame(trace, frame, &id));
	SM_TRY(sm_stacks_intern(&trace->stacks, &id, 1, NULL, &sample.stack));
	SM_TRY_ALLOC(sm_vec_push(&trace->heap_samples, sample));
	return NULL;
}

struct sm_error *sm_heap_graph_finish(struct sm_heap_graph **graph, struct sm_trace *trace)
{
	struct sm_heap_dump dump = (*graph)->dump;
	bool is_incomplete = (*graph)->is_incomplete || !dump.is_closed;
	dump.is_closed = true;
	dump.first_sample = trace->heap_samples.count;
	SM_TRY(sm_heap_graph_add_paths(*graph, trace));
	sm_heap_graph_free(sm_take(*graph));
	if (is_incomplete && trace->heap_samples.count == dump.first_sample)
		SM_TRY(add_apology(trace));
	dump.sample_count = trace->heap_samples.count - dump.first_sample;
	SM_TRY_ALLOC(sm_vec_push(&trace->dumps, dump));
	return sm_trace_note(&trace->health, SM_TROUBLE_GRAPH_INCOMPLETE, dump.pid, is_incomplete);
}

static struct sm_error *start_graph(struct sm_packet *packet, uint32_t pid)
{
	struct sm_sequence *sequence = packet->sequence;
	SM_TRY_ALLOC(sequence->graph = calloc(1, sizeof(*sequence->graph)));
	sequence->graph->dump = (struct sm_heap_dump){ .stamp = packet->stamp,
						       .start = packet->stamp,
						       .machine = sequence->key.machine,
						       .pid = pid,
						       .is_graph = true };
	return sm_trace_intern(packet->trace, SM_JAVA_GRAPH_HEAP, &sequence->graph->dump.heap);
}

struct sm_error *sm_on_heap_graph(struct sm_packet *packet, const void *message)
{
	const Sm__Pf__HeapGraph *given = message;
	struct sm_heap_graph **open = &packet->sequence->graph;
	/* The end of the previous graph was lost. */
	if (*open && ((given->has_pid && given->pid != (*open)->dump.pid) ||
		      (given->has_index && !given->index)))
		SM_TRY(sm_heap_graph_finish(open, packet->trace));
	if (!*open)
		SM_TRY(start_graph(packet, given->pid));

	struct sm_heap_graph *graph = *open;
	graph->is_incomplete |= given->has_index && given->index != graph->next_index;
	graph->next_index = given->index + 1;
	graph->dump.is_closed = !given->continued;
	SM_TRY(add_contents(graph, packet->trace, given));
	return given->continued ? NULL : sm_heap_graph_finish(open, packet->trace);
}
