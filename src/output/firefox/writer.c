#include "output/firefox/writer.h"

#include "base/chunked.h"
#include "base/print.h"
#include "output/firefox/samples.h"
#include "profile/captions.h"
#include "profile/tree.h"

enum { MILLISECOND_DECIMALS = 6, CHUNK_SIZE = 1 << 20 };

struct function {
	struct function_key {
		sm_string name, source; /* the profile's */
		uint32_t start_line, file;
	} key;
};

struct frame {
	struct frame_key {
		uint32_t function, line, kind, inline_depth;
	} key;
};

struct numbered {
	uint32_t key;
};

/* Numbers things in the order of their first use, as each of the format's tables must. */
struct numbering {
	SM_VEC_FIELDS(struct numbered);
	struct sm_index index;
};

struct writer {
	const struct sm_profile *profile;
	const struct sm_value_view *view;
	struct sm_packer out;
	SM_TABLE(struct function) functions;
	SM_TABLE(struct frame) frames;
	struct sm_tree tree;
	struct sm_ids by_stack, path;
	struct sm_firefox_samples samples;
	struct numbering strings, sources, libraries, tids;	      /* of the whole profile */
	struct numbering nodes, own_frames, own_functions, resources; /* of one thread */
};

static void forget_thread(struct writer *self)
{
	sm_table_free(&self->nodes);
	sm_table_free(&self->own_frames);
	sm_table_free(&self->own_functions);
	sm_table_free(&self->resources);
}

static void free_writer(struct writer *self)
{
	forget_thread(self);
	sm_packer_free(&self->out);
	sm_table_free(&self->functions);
	sm_table_free(&self->frames);
	sm_table_free(&self->tree);
	sm_vec_free(&self->by_stack);
	sm_vec_free(&self->path);
	sm_vec_free(&self->samples);
	sm_table_free(&self->strings);
	sm_table_free(&self->sources);
	sm_table_free(&self->libraries);
	sm_table_free(&self->tids);
}

static void put_id(struct writer *self, struct numbering *numbering, uint32_t key)
{
	const struct numbered *found = sm_table_put(numbering, &key);
	self->out.failed |= !found;
	sm_put_integer(&self->out, found ? sm_table_id(numbering, found) : 0);
}

/* 0 stands for none. */
static void put_id_or(struct writer *self, struct numbering *numbering, uint32_t key,
		      const char *none)
{
	if (key)
		put_id(self, numbering, key);
	else
		sm_put(&self->out, none);
}

static void put_line(struct writer *self, uint32_t line)
{
	if (line)
		sm_put_integer(&self->out, line);
	else
		sm_put(&self->out, "null");
}

/* One column of a table, with `statement` writing the cell of each `item`. */
#define put_column(self, name, item, vec, statement)                             \
	do {                                                                     \
		sm_put(&(self)->out, ",\"" name "\":[");                         \
		sm_for_each(item, vec) {                                         \
			sm_put(&(self)->out, (item) == (vec)->items ? "" : ","); \
			statement;                                               \
		}                                                                \
		sm_put(&(self)->out, "]");                                       \
	} while (0)

static void put_constant(struct writer *self, const char *name, size_t count, const char *value)
{
	sm_print(&self->out, ",\"%s\":[", name);
	for (size_t i = 0; i < count; i++) {
		sm_put(&self->out, i ? "," : "");
		sm_put(&self->out, value);
	}
	sm_put(&self->out, "]");
}

static struct sm_error *choose(void *context, const struct sm_location *location, uint32_t line,
			       uint32_t *ret)
{
	struct writer *self = context;
	const struct sm_profile *profile = self->profile;
	const struct sm_function_key *given = sm_function_at(profile, location, line);
	uint32_t file = profile->files.items[location->key.file].key.path ? location->key.file : 0;
	const struct function *function = sm_table_put(
		&self->functions,
		&((struct function_key){ given->name, given->source, given->start_line, file }));
	SM_TRY_ALLOC(function);
	struct frame_key key = { sm_table_id(&self->functions, function),
				 profile->lines.items[location->first_line + line].number,
				 sm_code_kind_of(profile, location),
				 location->line_count - 1 - line };
	const struct frame *frame = sm_table_put(&self->frames, &key);
	SM_TRY_ALLOC(frame);
	*ret = sm_table_id(&self->frames, frame);
	return NULL;
}

/* A stack must come after the one that called it. */
static void put_stack(struct writer *self, const struct sm_firefox_sample *sample)
{
	uint32_t leaf = self->by_stack.items[self->profile->samples.items[sample->row].stack];
	for (uint32_t node = leaf; node && !sm_table_find(&self->nodes, &node);
	     node = self->tree.items[node].key.parent)
		self->out.failed |= !sm_vec_push(&self->path, node);
	while (self->path.count)
		self->out.failed |=
			!sm_table_put(&self->nodes, &self->path.items[--self->path.count]);
	put_id_or(self, &self->nodes, leaf, "null");
}

static void put_samples(struct writer *self, const struct sm_firefox_samples *samples)
{
	const struct sm_value_view *view = self->view;
	struct sm_packer *out = &self->out;
	bool is_time = strcmp(view->unit, "nanoseconds") == 0;
	sm_print(out, ",\n\"samples\":{\"length\":%zu,\"weightType\":\"%s\"", samples->count,
		 is_time			    ? "tracing-ms"
		 : strcmp(view->unit, "bytes") == 0 ? "bytes"
						    : "samples");
	put_column(self, "stack", sample, samples, put_stack(self, sample));
	put_column(self, "time", sample, samples,
		   sm_put_decimal(out, (uint64_t)sample->time - (uint64_t)self->samples.start,
				  MILLISECOND_DECIMALS));
	put_column(self, "weight", sample, samples,
		   sm_put_decimal(out, sample->weight,
				  view->decimals + is_time * MILLISECOND_DECIMALS));
	if (self->samples.has_cpu_times)
		put_column(self, "threadCPUDelta", sample, samples,
			   sm_put_integer(out, sample->cpu_time));
}

static void put_tables(struct writer *self)
{
	struct sm_packer *out = &self->out;
	const struct frame *frames = self->frames.items;
	const struct function *functions = self->functions.items;
	sm_print(out, "},\n\"stackTable\":{\"length\":%zu", self->nodes.count);
	put_column(self, "prefix", node, &self->nodes,
		   put_id_or(self, &self->nodes, self->tree.items[node->key].key.parent, "null"));
	put_column(self, "frame", node, &self->nodes,
		   put_id(self, &self->own_frames, self->tree.items[node->key].key.frame));

	size_t count = self->own_frames.count;
	sm_print(out, "},\n\"frameTable\":{\"length\":%zu", count);
	put_column(self, "func", frame, &self->own_frames,
		   put_id(self, &self->own_functions, frames[frame->key].key.function));
	put_column(self, "line", frame, &self->own_frames,
		   put_line(self, frames[frame->key].key.line));
	put_column(self, "category", frame, &self->own_frames,
		   sm_put_integer(out, frames[frame->key].key.kind));
	put_column(self, "inlineDepth", frame, &self->own_frames,
		   sm_put_integer(out, frames[frame->key].key.inline_depth));
	put_constant(self, "subcategory", count, "0");
	put_constant(self, "address", count, "-1");
	put_constant(self, "nativeSymbol", count, "null");
	put_constant(self, "innerWindowID", count, "0");
	put_constant(self, "column", count, "null");

	count = self->own_functions.count;
	sm_print(out, "},\n\"funcTable\":{\"length\":%zu", count);
	put_column(self, "name", function, &self->own_functions,
		   put_id(self, &self->strings, functions[function->key].key.name));
	put_column(self, "resource", function, &self->own_functions,
		   put_id_or(self, &self->resources, functions[function->key].key.file, "-1"));
	put_column(self, "source", function, &self->own_functions,
		   put_id_or(self, &self->sources, functions[function->key].key.source, "null"));
	put_column(self, "lineNumber", function, &self->own_functions,
		   put_line(self, functions[function->key].key.start_line));
	put_constant(self, "columnNumber", count, "null");
	put_constant(self, "isJS", count, "false");
	put_constant(self, "relevantForJS", count, "false");

	sm_print(out, "},\n\"resourceTable\":{\"length\":%zu", self->resources.count);
	put_column(self, "lib", file, &self->resources, put_id(self, &self->libraries, file->key));
	put_column(self, "name", file, &self->resources,
		   put_id(self, &self->strings, self->profile->files.items[file->key].key.path));
	put_constant(self, "host", self->resources.count, "null");
	put_constant(self, "type", self->resources.count, "1"); /* a library */
	sm_put(out,
	       "},\n\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]},\n"
	       "\"markers\":{\"length\":0,\"data\":[],\"name\":[],\"startTime\":[],\"endTime\":[],\"phase\":[],\"category\":[]}}");
}

static void put_thread(struct writer *self, const struct sm_thread *thread,
		       const struct sm_firefox_samples *samples)
{
	const struct sm_profile *profile = self->profile;
	struct sm_packer *out = &self->out;
	struct sm_thread_key key = thread->key;
	const char *name = thread->name		   ? sm_string_of(profile, thread->name)
			   : key.tid == UINT32_MAX ? "all"
						   : "[unknown]";
	sm_put_member(out, "\n{\"name\":", name);
	sm_put_member(out, ",\"processName\":",
		      thread->process_name ? sm_string_of(profile, thread->process_name) : name);
	/* Ids must be unique, and those of several recordings, or reused ones, are not. */
	sm_print(out,
		 key.origin && key.origin != UINT32_MAX ? ",\"pid\":\"%d.%u\"" : ",\"pid\":\"%d\"",
		 (int)key.pid, key.origin);
	bool is_reused = sm_table_find(&self->tids, &key.tid);
	out->failed |= !sm_table_put(&self->tids, &key.tid);
	sm_print(out, is_reused ? ",\"tid\":\"%d.%u\"" : ",\"tid\":%d", (int)key.tid,
		 sm_table_id(&profile->threads, thread));
	sm_print(
		out,
		",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
		"\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[]",
		key.pid == key.tid ? "true" : "false");
	put_samples(self, samples);
	/* The tables count on every stack having been numbered. */
	if (!out->failed)
		put_tables(self);
	forget_thread(self);
}

static void put_meta(struct writer *self, const char *title)
{
	sm_put_member(
		&self->out,
		"{\"meta\":{\"version\":31,\"preprocessedProfileVersion\":58,\"product\":", title);
	sm_put(&self->out, ",\"interval\":");
	sm_put_decimal(&self->out, self->samples.interval ? self->samples.interval : 1000000,
		       MILLISECOND_DECIMALS);
	sm_put(&self->out, ",\"startTime\":");
	sm_put_decimal(&self->out, self->profile->time, MILLISECOND_DECIMALS);
	if (self->samples.has_cpu_times)
		sm_put(&self->out,
		       ",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
	sm_put(&self->out,
	       ",\"processType\":0,\"stackwalk\":1,\"markerSchema\":[],\"symbolicated\":true,\"symbolicationNotSupported\":true,"
	       "\"importedFrom\":\"stackmill\",\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,\"categories\":["
	       "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
	       "{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
	       "{\"name\":\"Kernel\",\"color\":\"blue\",\"subcategories\":[\"Other\"]},"
	       "{\"name\":\"JIT\",\"color\":\"green\",\"subcategories\":[\"Other\"]}]},\n\"threads\":[");
}

static void put_shared(struct writer *self)
{
	const struct sm_profile *profile = self->profile;
	struct sm_packer *out = &self->out;
	sm_put(out, "],\n\"libs\":[");
	sm_for_each(library, &self->libraries) {
		const struct sm_file_key *file = &profile->files.items[library->key].key;
		const char *path = sm_binary_caption(profile, library->key);
		sm_put(out, library == self->libraries.items ? "" : ",");
		sm_put_member(out, "\n{\"arch\":\"\",\"breakpadId\":\"\",\"path\":", path);
		sm_put_member(out, ",\"debugPath\":", path);
		sm_put_member(out, ",\"name\":", sm_base_name(path));
		sm_put_member(out, ",\"debugName\":", sm_base_name(path));
		sm_put_member(out, ",\"codeId\":", sm_string_of(profile, file->build_id));
		sm_put(out, "}");
	}
	sm_print(out, "],\n\"shared\":{\"sources\":{\"length\":%zu", self->sources.count);
	put_constant(self, "uuid", self->sources.count, "null");
	put_column(self, "filename", source, &self->sources,
		   put_id(self, &self->strings, source->key));
	sm_put(out, "}");
	put_column(self, "stringArray", string, &self->strings,
		   sm_put_json(out, sm_strings_get(&profile->strings, string->key)));
	sm_put(out, "}}\n");
}

static struct sm_error *copy_chunk(const void *context, size_t index, struct sm_bytes *out)
{
	const struct sm_bytes *all = context;
	SM_TRY_ALLOC(sm_vec_append(out, all->items + index * CHUNK_SIZE,
				   SM_MIN(all->count - index * CHUNK_SIZE, (size_t)CHUNK_SIZE)));
	return NULL;
}

struct sm_error *sm_write_firefox(const struct sm_profile *profile,
				  const struct sm_value_view *view,
				  const struct sm_write_opts *opts, struct sm_sink *sink)
{
	SM_GUARD(free_writer) struct writer self = { profile, view };
	SM_TRY(sm_value_view_total(profile, view, &(uint64_t){ 0 }));
	SM_TRY(sm_tree_add(&self.tree, profile, choose, &self, &self.by_stack));
	SM_TRY(sm_list_firefox_samples(profile, view, &self.samples));
	const char *title;
	SM_TRY(sm_choose_title(profile, opts->title, &title));
	put_meta(&self, title);
	struct sm_firefox_sample *samples = self.samples.items;
	for (size_t first = 0, end = 0; first < self.samples.count; first = end) {
		while (end < self.samples.count && samples[end].thread == samples[first].thread)
			end++;
		sm_put(&self.out, first ? "," : "");
		put_thread(&self, &profile->threads.items[samples[first].thread],
			   &(struct sm_firefox_samples){ samples + first, end - first });
	}
	if (!self.samples.count) /* the viewer needs a thread */
		put_thread(&self, profile->threads.items, &self.samples);
	put_shared(&self);
	SM_TRY(sm_packer_check(&self.out));
	return sm_write_chunks(
		sink, &(struct sm_chunks){ (self.out.bytes.count + CHUNK_SIZE - 1) / CHUNK_SIZE,
					   &self.out.bytes, copy_chunk, !opts->uncompressed,
					   opts->threads, opts->callbacks });
}
