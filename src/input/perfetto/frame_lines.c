#include "input/perfetto/frame_lines.h"

#include "input/perfetto/java_names.h"
#include "symbols/names/demangle.h"
#include <inttypes.h>

/* `line` has the trace's strings, and `name` takes the place of its name. */
static struct sm_error *push_line(struct sm_trace_namer *self, struct sm_named_line line,
				  const char *name, enum sm_annotation annotation)
{
	struct sm_profile *profile = self->profile;
	struct sm_function_key *function = &line.function;
	if (self->opts->symbols != SM_SYMBOLS_LINES) {
		function->source = function->start_line = line.number = 0;
		self->lines.count = 0; /* only the outermost stays */
	}
	SM_TRY(sm_intern_format(profile, &function->name, "%s%s", name,
				sm_annotation_suffix(annotation)));
	SM_TRY(sm_intern(profile, sm_trace_string(self->trace, function->system_name),
			 &function->system_name));
	SM_TRY(sm_intern(profile, sm_trace_string(self->trace, function->source),
			 &function->source));
	SM_TRY_ALLOC(sm_vec_push(&self->lines, line));
	return NULL;
}

static struct sm_error *push_function(struct sm_trace_namer *self, struct sm_named_line line,
				      struct sm_java_scope scope, enum sm_annotation annotation)
{
	struct sm_java_frames *originals = &self->java_frames;
	originals->count = 0;
	SM_TRY(sm_trace_retrace_method(self->trace, scope, line.function.name, line.number,
				       originals));
	sm_for_each(original, originals) {
		line.number = original->line;
		SM_TRY(push_line(self, line, sm_trace_string(self->trace, original->name),
				 annotation));
	}
	if (originals->count)
		return NULL;
	const char *name = sm_trace_string(self->trace, line.function.name);
	SM_AUTO_FREE char *demangled = NULL;
	/* Any other name stays as Perfetto's tools show it, the linker's "__dl_" too. */
	if (sm_starts_with(name, "_Z") || sm_starts_with(name, "_R"))
		SM_TRY(sm_demangle(name, self->opts->like_traceconv, &demangled));
	return push_line(self, line, demangled ? demangled : name, annotation);
}

static struct sm_error *push_class(struct sm_trace_namer *self,
				   const struct sm_trace_frame_key *frame,
				   struct sm_java_scope scope)
{
	const struct sm_trace *trace = self->trace;
	struct sm_named_line line = { 0 };
	sm_string name;
	SM_TRY(sm_trace_retrace_class(self->trace, scope, frame->name, &name));
	SM_TRY(sm_intern_format(self->profile, &line.function.name, "%s%s%s%s%s",
				frame->role == SM_FRAME_NATIVE_CLASS ? "[native] " : "",
				sm_trace_string(trace, name), frame->kind ? " [" : "",
				sm_trace_string(trace, frame->kind), frame->kind ? "]" : ""));
	line.function.system_name = line.function.name;
	SM_TRY_ALLOC(sm_vec_push(&self->lines, line));
	return NULL;
}

static struct sm_error *push_stand_in(struct sm_trace_namer *self,
				      const struct sm_trace_mapping_key *mapping, uint64_t pc)
{
	const char *file = sm_base_name(sm_trace_string(self->trace, mapping->path));
	struct sm_named_line line = { 0 };
	SM_TRY(*file ? sm_intern_format(self->profile, &line.function.name, "%s+0x%" PRIx64, file,
					sm_trace_position(mapping, pc))
		     : sm_intern(self->profile, "[unknown]", &line.function.name));
	SM_TRY_ALLOC(sm_vec_push(&self->lines, line));
	return NULL;
}

struct sm_error *sm_trace_frame_lines(struct sm_trace_namer *self,
				      struct sm_frame_reading_key reading)
{
	const struct sm_trace *trace = self->trace;
	const struct sm_trace_frame_key *frame = &trace->frames.items[reading.frame].key;
	const struct sm_trace_mapping_key *mapping = &trace->mappings.items[frame->mapping].key;
	struct sm_java_scope scope = { mapping->path, reading.package };
	self->lines.count = 0;
	if (frame->role != SM_FRAME_CODE)
		return push_class(self, frame, scope);
	/* A frame with no address, such as the kernel's, has nothing but its name to go by. */
	if (self->opts->symbols == SM_SYMBOLS_NONE && frame->pc && mapping->path)
		return push_stand_in(self, mapping, frame->pc);

	struct sm_trace_symbol_key key = { mapping->path, mapping->build_id, frame->pc };
	const struct sm_trace_symbol *symbol = sm_table_find(&trace->symbols, &key);
	for (uint32_t i = 0; symbol && i < symbol->line_count; i++) {
		struct sm_named_line line = trace->lines.items[symbol->first_line + i];
		if (line.function.name)
			SM_TRY(push_function(self, line, scope, reading.annotation));
	}
	if (self->lines.count)
		return NULL;
	if (!frame->name)
		return push_stand_in(self, mapping, frame->pc);
	struct sm_named_line recorded = { { frame->name, frame->name, frame->source, 0 },
					  frame->line };
	return push_function(self, recorded, scope, reading.annotation);
}
