#include "unwind/rule.h"

void sm_rule_draft_start(struct sm_rule_draft *draft, unsigned base, int32_t offset,
			 unsigned return_register)
{
	memset(&draft->rule, 0, sizeof(draft->rule)); /* the padding too, which is interned */
	draft->rule.cfa = (struct sm_recipe){ SM_REGISTER_PLUS, .base = base, .offset = offset };
	draft->rule.return_register = return_register;
}

void sm_rule_draft_set(struct sm_rule_draft *draft, struct sm_recipe recipe)
{
	size_t i = 0;
	while (i < draft->rule.saved_count && draft->saved[i].target != recipe.target)
		i++;
	draft->saved[i] = recipe;
	draft->rule.saved_count += i == draft->rule.saved_count;
}

static struct sm_error *intern(struct sm_strings *pool, const void *bytes, size_t size,
			       const void **ret)
{
	sm_string id;
	SM_TRY(sm_strings_intern(pool, (struct sm_text){ bytes, size }, &id));
	*ret = size ? sm_strings_get(pool, id).chars : NULL;
	return NULL;
}

struct sm_error *sm_rule_intern(struct sm_strings *pool, struct sm_rule_draft *draft,
				const struct sm_rule **ret)
{
	struct sm_rule *rule = &draft->rule;
	const void *copy;
	rule->is_ordinary = rule->cfa.kind == SM_REGISTER_PLUS;
	for (size_t i = 0; i < rule->saved_count; i++)
		rule->is_ordinary &= draft->saved[i].kind == SM_AT_CFA;
	SM_TRY(intern(pool, draft->saved, rule->saved_count * sizeof(*draft->saved), &copy));
	rule->saved = copy;
	SM_TRY(intern(pool, rule, sizeof(*rule), &copy));
	*ret = copy;
	return NULL;
}

struct sm_error *sm_operations_intern(struct sm_strings *pool,
				      const struct sm_operation *operations, size_t count,
				      const struct sm_operation **ret)
{
	const void *copy;
	SM_TRY(intern(pool, operations, count * sizeof(*operations), &copy));
	*ret = copy;
	return NULL;
}

const struct sm_recipe *sm_rule_recipe(const struct sm_rule *rule, unsigned target)
{
	for (size_t i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].target == target)
			return &rule->saved[i];
	return NULL;
}
