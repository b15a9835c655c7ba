#include "listing/attribution.h"

/* The lines of a location from the listed function's inwards: those below `count`. */
struct chain {
	const struct sm_profile *profile;
	const struct sm_location *location;
	uint32_t count;
};

static struct chain chain_of(const struct sm_disassembler *shared, const struct sm_subject *subject,
			     const struct sm_pending_instruction *pending)
{
	const struct sm_profile *profile = shared->sums->profile, *code = shared->code;
	if (pending->sampled)
		return (struct chain){ profile, sm_location_of(profile, pending->sampled),
				       subject->key.name ? pending->sampled->line + 1 : 0 };
	const struct sm_location *location = &code->locations.items[pending->location];
	struct chain chain = { code, location, location->line_count };
	const char *wanted = sm_string_of(profile, subject->key.system_name);
	for (; chain.count && !pending->is_own; chain.count--) {
		const struct sm_function_key *function =
			sm_function_at(code, location, chain.count - 1);
		if (function->start_line == subject->key.start_line &&
		    strcmp(sm_string_of(code, function->system_name), wanted) == 0)
			break;
	}
	return chain;
}

static struct sm_error *set_lines(const struct sm_disassembler *shared, struct chain chain,
				  uint32_t binary, struct sm_sources *sources,
				  struct sm_instruction *instruction)
{
	uint32_t count = shared->opts->no_inline ? SM_MIN(chain.count, 1) : chain.count;
	struct sm_source_line *lines = sm_arena_alloc(shared->arena, count * sizeof(*lines));
	SM_TRY_ALLOC(lines || !count);
	for (uint32_t i = 0; i < count; i++)
		SM_TRY(sm_sources_line(sources, binary, chain.profile, chain.location,
				       chain.count - 1 - i, &lines[i]));
	instruction->lines = lines;
	instruction->line_count = count;
	return NULL;
}

static const char *name_of(const struct sm_profile *code, uint32_t id)
{
	const struct sm_location *location = &code->locations.items[id];
	const struct sm_function_key *function =
		sm_function_at(code, location, location->line_count - 1);
	return function->system_name ? sm_string_of(code, function->name) : NULL;
}

/* `kept_as` has the new position of each instruction, plus one. A loop stays if it stays whole. */
static void renumber_loops(struct sm_listing *listing, const uint32_t *kept_as)
{
	size_t kept = 0;
	sm_for_each(loop, &listing->loops)
		if (kept_as[loop->first] && kept_as[loop->last])
			listing->loops.items[kept++] = (struct sm_loop){ kept_as[loop->first] - 1,
									 kept_as[loop->last] - 1 };
	listing->loops.count = kept;
}

static void count_branches(const struct sm_profile *profile, uint32_t file,
			   struct sm_listing *listing)
{
	sm_for_each(edge, &profile->edges) {
		if (profile->mappings.items[edge->key.from_mapping].key.file != file)
			continue;
		size_t at = sm_partition_point(instruction, &listing->instructions,
					       instruction->offset < edge->key.from);
		if (at == listing->instructions.count ||
		    listing->instructions.items[at].offset != edge->key.from)
			continue;
		listing->instructions.items[at].taken += edge->taken;
		listing->instructions.items[at].mispredicted += edge->mispredicted;
		listing->has_branches = true;
	}
}

struct sm_error *sm_attribute(const struct sm_disassembler *shared,
			      const struct sm_subject *subject,
			      const struct sm_disassembly *disassembly, struct sm_sources *sources,
			      struct sm_listing *listing)
{
	SM_AUTO_FREE uint32_t *kept_as = sm_new_array(disassembly->count, sizeof(*kept_as));
	SM_TRY_ALLOC(kept_as);
	uint32_t kept = 0;
	for (size_t i = 0; i < disassembly->count; i++) {
		const struct sm_pending_instruction *pending = &disassembly->items[i];
		struct sm_instruction instruction = listing->instructions.items[i];
		struct chain chain = chain_of(shared, subject, pending);
		instruction.values = sm_sum_of(shared->sums, pending->group_plus_one);
		if (!instruction.values.total && (!instruction.text || !chain.count))
			continue;
		SM_TRY(set_lines(shared, chain, subject->key.file, sources, &instruction));
		instruction.follows_gap |= i && !kept_as[i - 1];
		if (pending->callee)
			instruction.callee = name_of(shared->code, pending->callee);
		listing->instructions.items[kept] = instruction;
		kept_as[i] = ++kept;
	}
	listing->instructions.count = kept;
	renumber_loops(listing, kept_as);
	count_branches(shared->sums->profile, subject->key.file, listing);
	return NULL;
}
