#include "process/placement.h"

static enum sm_file_kind kind_of(const struct sm_machine *machine, const struct sm_extent *extent)
{
	return extent ? sm_file_of(machine->profile, extent->mapping)->key.kind : SM_FILE_NONE;
}

static bool stays_as_it_is(const struct sm_machine *machine, struct sm_space space,
			   uint64_t address, uint32_t protection)
{
	const struct sm_extent *extent = sm_space_find(space, address);
	enum sm_file_kind kind = kind_of(machine, extent);
	return kind == SM_FILE_JITDUMP ||
	       (kind == SM_FILE_ANONYMOUS && extent->protection == protection);
}

/*
 * Maps anonymous memory, but not over the JIT code in it: a compiler often changes the protection
 * of its memory, which is recorded as mapping it anew.
 */
static struct sm_error *map_around_code(struct sm_machine *machine, struct sm_space *space,
					struct sm_extent memory)
{
	if (stays_as_it_is(machine, *space, memory.start, memory.protection) &&
	    stays_as_it_is(machine, *space, memory.limit - 1, memory.protection))
		return NULL;
	for (uint64_t at = memory.start; at < memory.limit;) {
		const struct sm_extent *next = sm_space_find_from(*space, at);
		bool is_code = kind_of(machine, next) == SM_FILE_JITDUMP;
		struct sm_extent gap = memory;
		gap.start = gap.position = at;
		gap.limit = next ? SM_MIN(is_code ? next->start : next->limit, memory.limit)
				 : memory.limit;
		at = next ? next->limit : memory.limit;
		if (gap.start < gap.limit)
			SM_TRY(sm_space_map(&machine->history.pool, space, gap));
	}
	return NULL;
}

struct sm_error *sm_place_mapping(struct sm_machine *machine, struct sm_task_state *process,
				  struct sm_placement placement, uint32_t *ret)
{
	struct sm_profile *profile = machine->profile;
	SM_TRY(sm_profile_add_mapping(profile, placement.file, placement.start, placement.length,
				      placement.offset, ret));
	struct sm_extent extent = {
		.start = placement.start,
		.limit = placement.start + placement.length,
		.position = profile->mappings.items[*ret].key.position,
		.mapping = *ret,
		.protection = placement.protection,
		.placement = machine->latest.placement + 1,
	};
	machine->latest = extent;
	if (process->has_jitdump && sm_file_of(profile, *ret)->key.kind == SM_FILE_ANONYMOUS)
		return map_around_code(machine, &process->space, extent);
	SM_TRY(sm_space_map(&machine->history.pool, &process->space, extent));
	/* One byte more, since a caller is looked up one byte back. */
	struct sm_extent hole = { .start = SM_UNMAPPED_ADDRESS - 1, .limit = SM_UNMAPPED_LIMIT };
	return extent.start < hole.limit && extent.limit > hole.start
		       ? sm_space_map(&machine->history.pool, &process->space, hole)
		       : NULL;
}
