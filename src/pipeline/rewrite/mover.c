#include "pipeline/rewrite/mover.h"

#include "pipeline/perf/chain_rules.h"

static void touch(struct sm_mover *mover, const struct sm_extent *extent, uint64_t address)
{
	sm_layout_touch(mover->layout, extent, address);
	if (mover->jit_names && !mover->error)
		mover->error =
			sm_jit_names_touch(mover->jit_names, mover->profile, extent, address);
}

static uint64_t new_address(const struct sm_mover *mover, const struct sm_extent *extent,
			    uint64_t address)
{
	uint64_t named = mover->jit_names ? sm_jit_names_address(mover->jit_names, mover->profile,
								 extent, address)
					  : 0;
	return named ? named : sm_layout_address(mover->layout, extent, address);
}

static inline bool move_in(struct sm_mover *mover, struct sm_space space, uint64_t address,
			   uint64_t *ret)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	struct sm_moved_address *slot =
		&mover->cache[(address + ((uint64_t)space.version << 40)) * golden >>
			      (64 - SM_MOVER_BITS)];
	if (sm_unlikely(slot->real != address || slot->version != space.version)) {
		const struct sm_extent *extent = sm_space_find(space, address);
		*slot = (struct sm_moved_address){ address, address, space.version,
						   extent != NULL };
		if (extent && mover->surveys)
			touch(mover, extent, address);
		else if (extent)
			slot->moved = new_address(mover, extent, address);
	}
	*ret = slot->moved;
	return slot->is_mapped;
}

static inline bool move(struct sm_mover *mover, const struct sm_view *view, enum sm_cpu_mode mode,
			uint64_t address, uint64_t *ret)
{
	switch (mode) {
	case SM_MODE_USER:
		return move_in(mover, view->user, address, ret);
	case SM_MODE_KERNEL:
		return move_in(mover, view->kernel, address, ret) ||
		       move_in(mover, view->user, address, ret);
	case SM_MODE_UNKNOWN:
		return move_in(mover, view->user, address, ret) ||
		       move_in(mover, view->kernel, address, ret);
	default:
		return false;
	}
}

uint64_t sm_move_address(struct sm_mover *mover, const struct sm_view *view, enum sm_cpu_mode mode,
			 uint64_t address)
{
	uint64_t moved;
	return move(mover, view, mode, address, &moved) ? moved : address ? SM_UNMAPPED_ADDRESS : 0;
}

void sm_move_chain(struct sm_mover *mover, const struct sm_view *view, const struct sm_event *event,
		   enum sm_cpu_mode mode, struct sm_chain *chain)
{
	bool has_address = false, has_user_address = false;
	sm_for_each(entry, chain) {
		if (*entry == SM_CONTEXT_USER_DEFERRED && entry + 1 == sm_vec_last(chain))
			return; /* a cookie follows */
		if (*entry >= SM_CONTEXT_LOWEST) {
			mode = sm_mode_after(*entry, mode);
			continue;
		}
		if (*entry - sm_chain_ending(0) < SM_CHAIN_UNMARKED)
			continue;
		/* A return address belongs to the call before it; where code was interrupted does
		 * not. */
		bool enters_kernel = mode == SM_MODE_USER && !has_user_address;
		uint64_t step_back = has_address && !enters_kernel && !event->chain_is_adjusted,
			 moved;
		bool is_mapped =
			move(mover, view, mode, *entry - step_back, &moved) ||
			(enters_kernel && move_in(mover, view->user_before_exec, *entry, &moved));
		*entry = is_mapped ? moved + step_back : SM_UNMAPPED_ADDRESS;
		has_address = true;
		has_user_address = mode == SM_MODE_USER;
	}
}

void sm_move_branches(struct sm_mover *mover, const struct sm_view *view, struct sm_chain *branches)
{
	for (size_t i = 0; i < branches->count; i += SM_BRANCH_WORDS) {
		uint64_t *ends = branches->items + i;
		if (!ends[0] && !ends[1])
			continue; /* an unused entry */
		ends[0] = sm_move_address(mover, view, SM_MODE_UNKNOWN, ends[0]);
		ends[1] = sm_move_address(mover, view, SM_MODE_UNKNOWN, ends[1]);
	}
}
