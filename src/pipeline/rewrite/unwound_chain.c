#include "pipeline/rewrite/unwound_chain.h"

#include "pipeline/perf/chain_rules.h"

static size_t count_addresses(const struct sm_chain *chain)
{
	size_t count = 0;
	sm_for_each(entry, chain)
		count += *entry < SM_CONTEXT_LOWEST;
	return count;
}

static struct sm_error *copy_words(struct sm_words words, struct sm_chain *ret)
{
	ret->count = 0;
	for (size_t i = 0; i < words.count; i++)
		SM_TRY_ALLOC(sm_vec_push(ret, sm_word(words, i)));
	return NULL;
}

static struct sm_error *add_user_part(const struct sm_user_stack *user,
				      const struct sm_perf_sample *sample, struct sm_chain *chain)
{
	/* A chain starts with the sample's own address. */
	if (sample->mode == SM_MODE_KERNEL && !count_addresses(chain))
		SM_TRY_ALLOC(sm_vec_push(chain, SM_CONTEXT_KERNEL) &&
			     sm_vec_push(chain, sample->ip));
	uint64_t first = sample->mode == SM_MODE_USER ? sample->ip : user->addresses.items[0];
	SM_TRY_ALLOC(sm_vec_push(chain, SM_CONTEXT_USER) && sm_vec_push(chain, first));
	for (size_t i = 1; i < user->addresses.count; i++)
		SM_TRY_ALLOC(sm_vec_push(chain, user->addresses.items[i] +
							!sample->id.event->chain_is_adjusted));
	return NULL;
}

/* As stack_builder.c joins them. */
static struct sm_error *join_parts(struct sm_user_stack *user, struct sm_space space,
				   const struct sm_perf_sample *sample, struct sm_chain *chain,
				   enum sm_chain_end *ret)
{
	struct sm_words kernel_part = sample->chain, user_part = sm_take_user_part(&kernel_part);
	size_t limit = sm_depth_limit(sample->id.event);
	SM_TRY(sm_user_stack_build(user, space, sample, user_part));
	if (user->addresses.count) {
		SM_TRY(copy_words(kernel_part, chain));
		size_t in_kernel = count_addresses(chain);
		bool at_limit = in_kernel + (user->ends_with_chain ? user_part.count : 0) == limit;
		*ret = at_limit ? SM_CHAIN_DEPTH_LIMIT : SM_CHAIN_UNMARKED;
		if (in_kernel != limit)
			SM_TRY(add_user_part(user, sample, chain));
	}
	if (user->is_truncated && *ret == SM_CHAIN_UNMARKED)
		*ret = (enum sm_chain_end)(user->reason - SM_STAT_OF_CHAIN_END);
	return NULL;
}

struct sm_error *sm_unwound_chain(struct sm_user_stack *user, struct sm_space space,
				  const struct sm_perf_sample *sample, size_t room,
				  struct sm_chain *ret)
{
	const struct sm_event *event = sample->id.event;
	SM_TRY(copy_words(sample->chain, ret));
	if (sm_chain_is_deferred(sample->chain))
		return NULL;
	enum sm_chain_end end = count_addresses(ret) == sm_depth_limit(event) ? SM_CHAIN_DEPTH_LIMIT
									      : SM_CHAIN_UNMARKED;
	if (sm_stack_comes_from_registers(sample))
		SM_TRY(join_parts(user, space, sample, ret, &end));
	if (ret->count >= room) {
		ret->count = room - 1;
		end = SM_CHAIN_DEPTH_LIMIT;
	}
	/* PerfDataProto does not store the limit, so readers go by the default. */
	size_t depth = count_addresses(ret);
	if (end == SM_CHAIN_UNMARKED &&
	    (depth == SM_DEFAULT_MAX_STACK || (depth && depth == event->max_stack)))
		end = SM_CHAIN_COMPLETE;
	SM_TRY_ALLOC(end == SM_CHAIN_UNMARKED || sm_vec_push(ret, sm_chain_ending(end)));
	return NULL;
}
