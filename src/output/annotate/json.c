#include "output/annotate/annotate.h"

#include <inttypes.h>

static void put_values(struct sm_packer *out, const struct sm_value_view *view,
		       struct sm_values values)
{
	sm_put(out, ", \"self\": ");
	sm_put_decimal(out, values.self, view->decimals);
	sm_put(out, ", \"total\": ");
	sm_put_decimal(out, values.total, view->decimals);
}

static void put_optional(struct sm_packer *out, const char *before, const char *text)
{
	sm_put(out, before);
	if (text)
		sm_put_json(out, sm_text_of(text));
	else
		sm_put(out, "null");
}

/* Leaves the object open. */
static void put_place(struct sm_packer *out, const struct sm_source_line *line)
{
	sm_put_member(out, "{\"function\": ", line->function);
	put_optional(out, ", \"file\": ", line->file ? line->file->path : NULL);
	sm_print(out, ", \"line\": %" PRIu32, line->number);
}

static void put_line(struct sm_packer *out, const struct sm_value_view *view,
		     const struct sm_listed_line *line)
{
	struct sm_text text = sm_text_at(&line->at);
	put_place(out, &line->at);
	sm_print(out, ", \"depth\": %" PRIu32, line->depth);
	put_values(out, view, line->values);
	sm_put(out, text.chars ? ", \"text\": " : ", \"text\": null");
	if (text.chars)
		sm_put_json(out, text);
	sm_put(out, "}");
}

/* Addresses are strings, since those of the kernel do not fit the numbers of most readers. */
static void put_instruction(struct sm_packer *out, const struct sm_value_view *view,
			    const struct sm_instruction *instruction)
{
	sm_print(out,
		 "{\"address\": \"0x%" PRIx64 "\", \"offset\": \"0x%" PRIx64
		 "\", \"size\": %" PRIu32,
		 instruction->address, instruction->offset, instruction->size);
	put_optional(out, ", \"text\": ", instruction->text);
	put_optional(out, ", \"callee\": ", instruction->callee);
	put_values(out, view, instruction->values);
	sm_print(out, ", \"taken\": %" PRIu64 ", \"mispredicted\": %" PRIu64 ", \"lines\": [",
		 instruction->taken, instruction->mispredicted);
	for (uint32_t i = 0; i < instruction->line_count; i++) {
		sm_put(out, i ? ", " : "");
		put_place(out, &instruction->lines[i]);
		sm_put(out, "}");
	}
	sm_put(out, "]}");
}

static void put_listing(struct sm_packer *out, const struct sm_value_view *view,
			const struct sm_listing *listing)
{
	sm_put_member(out, "{\"name\": ", listing->name);
	sm_put_member(out, ", \"system_name\": ", listing->system_name);
	sm_put_member(out, ", \"binary\": ", listing->binary);
	sm_print(out, ", \"inlined\": %s", listing->is_inlined ? "true" : "false");
	put_values(out, view, listing->values);
	sm_put(out, ", \"notes\": [");
	sm_for_each(note, &listing->notes)
		sm_put_member(out, note == listing->notes.items ? "" : ", ", *note);
	sm_put(out, "], \"lines\": [");
	sm_for_each(line, &listing->lines) {
		sm_put(out, line == listing->lines.items ? "\n" : ",\n");
		put_line(out, view, line);
	}
	sm_put(out, "], \"instructions\": [");
	sm_for_each(instruction, &listing->instructions) {
		sm_put(out, instruction == listing->instructions.items ? "\n" : ",\n");
		put_instruction(out, view, instruction);
	}
	sm_put(out, "], \"loops\": [");
	sm_for_each(loop, &listing->loops)
		sm_print(out, "%s{\"first\": %" PRIu32 ", \"last\": %" PRIu32 "}",
			 loop == listing->loops.items ? "" : ", ", loop->first, loop->last);
	sm_put(out, "]}");
}

static void put_source(struct sm_packer *out, const struct sm_source_file *file)
{
	static const char *const states[] = {
		[SM_SOURCE_UNREAD] = "missing",	 [SM_SOURCE_MISSING] = "missing",
		[SM_SOURCE_FOUND] = "found",	 [SM_SOURCE_NEWER] = "newer",
		[SM_SOURCE_CHANGED] = "changed",
	};
	sm_put_member(out, "{\"file\": ", file->path);
	put_optional(out, ", \"found_at\": ", file->found_at);
	sm_put_member(out, ", \"state\": ", states[file->state]);
	sm_put(out, "}");
}

void sm_put_annotation_json(struct sm_packer *out, const struct sm_annotation *annotation)
{
	const struct sm_listings *listings = annotation->listings;
	const struct sm_value_view *view = annotation->view;
	sm_put_member(out, "{\"event\": ", view->name);
	sm_put_member(out, ", \"unit\": ", view->unit);
	sm_put(out, ", \"total\": ");
	sm_put_decimal(out, annotation->whole, view->decimals);
	sm_put(out, ", \"functions\": [");
	sm_for_each(listing, listings) {
		sm_put(out, listing == listings->items ? "\n" : ",\n");
		put_listing(out, view, listing);
	}
	sm_put(out, "], \"sources\": [");
	sm_for_each(source, &listings->sources) {
		sm_put(out, source == listings->sources.items ? "\n" : ",\n");
		put_source(out, source->file);
	}
	sm_put(out, "]}\n");
}
