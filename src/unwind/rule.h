/*
 * How to get from a frame to its caller. Call frame information, ARM's tables and what we know
 * about stubs all become rules of this one form. Registers have their DWARF numbers.
 */
#pragma once

#include "profile/strings.h"

enum {
	SM_REGISTER_COUNT = 33 /* the general ones and the program counter, on any architecture */
};

enum sm_recipe_kind {
	SM_AT_CFA,	  /* in memory, at the CFA plus `offset` */
	SM_CFA_PLUS,	  /* the CFA plus `offset` */
	SM_REGISTER_PLUS, /* register `base` plus `offset` */
	SM_AT_EXPRESSION, /* in memory, where the expression says */
	SM_EXPRESSION,
};

/* One operation of a DWARF expression. A jump's operand is the index of its target. */
struct sm_operation {
	uint64_t operand;
	uint32_t code, base;
};

/* How to recover one value. It has no padding, so that equal ones have equal bytes. */
struct sm_recipe {
	uint8_t kind, target, base, operation_count;
	int32_t offset;
	const struct sm_operation *operations;
};

struct sm_rule {
	struct sm_recipe cfa;	       /* the caller's stack pointer, unless `saved` has that too */
	const struct sm_recipe *saved; /* registers that are not listed keep their value */
	uint8_t saved_count;
	uint8_t return_register;
	bool is_signal;	  /* the "caller" was interrupted, and made no call */
	bool is_injected; /* nor did this one, but it lies on the same stack */
	bool is_root;	  /* there is no caller */
	bool is_ordinary; /* the CFA is SM_REGISTER_PLUS, and all the rest SM_AT_CFA */
};

/* A rule in the making. */
struct sm_rule_draft {
	struct sm_rule rule;
	struct sm_recipe saved[SM_REGISTER_COUNT];
};

/* Starts with the CFA at register `base` plus `offset`. */
void sm_rule_draft_start(struct sm_rule_draft *draft, unsigned base, int32_t offset,
			 unsigned return_register);

/* Says where register `target` is, in place of anything said before. */
void sm_rule_draft_set(struct sm_rule_draft *draft, struct sm_recipe recipe);

static inline void sm_rule_draft_save(struct sm_rule_draft *draft, unsigned target,
				      int32_t from_cfa)
{
	sm_rule_draft_set(draft, (struct sm_recipe){ SM_AT_CFA, target, .offset = from_cfa });
}

/* A binary has thousands of ranges but few different rules, so `pool` keeps one copy of each. */
struct sm_error *sm_rule_intern(struct sm_strings *pool, struct sm_rule_draft *draft,
				const struct sm_rule **ret);
struct sm_error *sm_operations_intern(struct sm_strings *pool,
				      const struct sm_operation *operations, size_t count,
				      const struct sm_operation **ret);

/* NULL if the register keeps its value. */
const struct sm_recipe *sm_rule_recipe(const struct sm_rule *rule, unsigned target);
