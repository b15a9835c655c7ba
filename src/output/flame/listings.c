#include "output/flame/listings.h"

#include "base/print.h"
#include <inttypes.h>

enum {
	MOST_FUNCTIONS = 100,
	LINES_AROUND = 6, /* as in page/model/lines.js */
	LONGEST_WHOLE_FUNCTION = 400,
	INSTRUCTIONS_AROUND = 8, /* the sampled ones of a longer function */
};

static bool is_near_sample(const struct sm_listing *listing, size_t at)
{
	size_t end = SM_MIN(at + INSTRUCTIONS_AROUND + 1, listing->instructions.count);
	for (size_t i = at - SM_MIN(at, (size_t)INSTRUCTIONS_AROUND); i < end; i++)
		if (listing->instructions.items[i].values.total)
			return true;
	return false;
}

static void keep_worthwhile_instructions(struct sm_listing *listing)
{
	size_t count = listing->instructions.count, kept = 0;
	for (size_t i = 0; i < count; i++)
		if (!*listing->system_name ||
		    (count > LONGEST_WHOLE_FUNCTION && !is_near_sample(listing, i)))
			listing->instructions.items[i].text = NULL;
	bool has_dropped = false;
	sm_for_each(instruction, &listing->instructions) {
		instruction->follows_gap |= has_dropped;
		has_dropped = !instruction->text;
		if (instruction->text)
			listing->instructions.items[kept++] = *instruction;
	}
	listing->instructions.count = kept;
	listing->loops.count = 0; /* their positions no longer hold */
}

/* Counted from 1 through all listings, or 0. A caller's position lies inside its call. */
static uint32_t find_instruction(const struct sm_listings *listings, struct sm_location_key key)
{
	size_t before = 0;
	sm_for_each(listing, listings) {
		size_t count = listing->file != key.file
				       ? 0
				       : sm_partition_point(one, &listing->instructions,
							    one->offset <= key.position);
		if (count && key.position - listing->instructions.items[count - 1].offset <
				     listing->instructions.items[count - 1].size)
			return (uint32_t)(before + count);
		before += listing->instructions.count;
	}
	return 0;
}

struct sm_error *sm_page_listings_build(const struct sm_profile *profile,
					const struct sm_value_view *view,
					const struct sm_source_opts *sources,
					struct sm_flame *flame, struct sm_listings *ret)
{
	struct sm_listing_request request = { .limit = MOST_FUNCTIONS,
					      .with_source = true,
					      .with_instructions = true,
					      .sources = sources };
	SM_TRY(sm_list_functions(profile, view, &request, ret));
	sm_for_each(listing, ret)
		keep_worthwhile_instructions(listing);
	sm_for_each(location, &profile->locations)
		SM_TRY_ALLOC(sm_vec_push(&flame->instructions_plus_one,
					 find_instruction(ret, location->key)));
	return NULL;
}

struct shown_line {
	struct shown_line_key {
		const struct sm_source_file *file;
		size_t number;
	} key;
};

struct shown_lines {
	SM_VEC_FIELDS(struct shown_line);
	struct sm_index index;
};

static void free_shown_lines(struct shown_lines *lines)
{
	sm_table_free(lines);
}

/* Only what is near a sampled line, so that a page gives away no more than it shows. */
static struct sm_error *put_lines(struct sm_packer *out, const struct sm_listings *listings)
{
	SM_GUARD(free_shown_lines) struct shown_lines shown = { 0 };
	sm_for_each(listing, listings) {
		sm_for_each(line, &listing->lines) {
			if (!line->values.total || !sm_text_at(&line->at).chars)
				continue;
			size_t number = line->at.number,
			       last = SM_MIN(number + LINES_AROUND, line->at.file->lines.count);
			struct shown_line_key key = {
				line->at.file, number - SM_MIN(number - 1, (size_t)LINES_AROUND)
			};
			for (; key.number <= last; key.number++)
				SM_TRY_ALLOC(sm_table_put(&shown, &key));
		}
	}
	const struct sm_source_file *file = NULL;
	sm_for_each(line, &shown) {
		if (line->key.file != file) {
			sm_put(out, file ? "]},\n" : "");
			file = line->key.file;
			sm_put_member(out, "{\"path\": ", file->path);
			sm_put(out, ", \"lines\": [");
		} else {
			sm_put(out, ",");
		}
		sm_print(out, "[%zu,", line->key.number);
		sm_put_json(out, file->lines.items[line->key.number - 1]);
		sm_put(out, "]");
	}
	sm_put(out, file ? "]}" : "");
	return NULL;
}

static void put_instruction(struct sm_packer *out, const struct sm_instruction *instruction)
{
	sm_print(out, "{\"address\":\"%" PRIx64 "\"", instruction->address);
	sm_put_member(out, ",\"text\":", instruction->text);
	if (instruction->callee)
		sm_put_member(out, ",\"callee\":", instruction->callee);
	if (instruction->follows_gap)
		sm_put(out, ",\"followsGap\":true");
	sm_put(out, ",\"lines\":[");
	for (uint32_t i = 0; i < instruction->line_count; i++) {
		const struct sm_source_line *line = &instruction->lines[i];
		sm_print(out, "%s[%u", i ? "," : "", line->number);
		sm_put_member(out, ",", line->file ? sm_base_name(line->file->path) : "");
		sm_put(out, "]");
	}
	sm_put(out, "]}");
}

struct sm_error *sm_put_page_listings(struct sm_packer *out, const struct sm_listings *listings)
{
	sm_put(out, ",\n\"listings\": {\"files\": [");
	SM_TRY(put_lines(out, listings));
	sm_put(out, "],\n\"code\": [");
	sm_for_each(listing, listings) {
		sm_put(out, listing == listings->items ? "" : ",\n");
		sm_put_member(out, "{\"name\": ", listing->name);
		sm_put(out, ", \"notes\": [");
		sm_for_each(note, &listing->notes)
			sm_put_member(out, note == listing->notes.items ? "" : ",", *note);
		sm_put(out, "], \"instructions\": [");
		sm_for_each(instruction, &listing->instructions) {
			sm_put(out, instruction == listing->instructions.items ? "" : ",");
			put_instruction(out, instruction);
		}
		sm_put(out, "]}");
	}
	sm_put(out, "]}");
	return NULL;
}
