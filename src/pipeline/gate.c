#include "base/options.h"
#include "output/tables/diff.h"
#include "output/tables/diff_words.h"
#include "output/tables/options.h"

struct sm_gate {
	struct sm_changes changes;
	struct sm_judgement judgement;
	struct sm_packer reason;
};

void sm_gate_free(struct sm_gate *gate)
{
	if (!gate)
		return;
	sm_packer_free(&gate->reason);
	sm_judgement_free(&gate->judgement);
	sm_changes_free(&gate->changes);
	free(gate);
}

static void free_gate_at(struct sm_gate **gate)
{
	sm_gate_free(*gate);
}

static struct sm_error *take_side(const struct sm_runs *given, struct sm_runs *ret)
{
	SM_TRY(sm_copy_options("sm_runs", given, sizeof(*ret), ret));
	return ret->count ? NULL : sm_error_usage("each side of a gate needs a run");
}

static struct sm_error *take_options(const struct sm_gate_opts *given, struct sm_gate_opts *ret)
{
	SM_TRY(sm_copy_options("sm_gate_opts", given, sizeof(*ret), ret));
	if (ret->has_limit && !(ret->limit >= 0))
		return sm_error_usage("the limit on growth is a percentage from 0");
	if (ret->confidence != 0 && !(ret->confidence >= 50 && ret->confidence < 100))
		return sm_error_usage("the confidence is a percentage, from 50 to below 100");
	return NULL;
}

struct sm_error *sm_gate_new(const struct sm_runs *before, const struct sm_runs *after,
			     const struct sm_gate_opts *given, struct sm_gate **ret)
{
	struct sm_runs sides[SM_SIDE_COUNT];
	struct sm_gate_opts opts;
	struct sm_table_opts table;
	SM_TRY(take_side(before, &sides[SM_BEFORE]));
	SM_TRY(take_side(after, &sides[SM_AFTER]));
	SM_TRY(take_options(given, &opts));
	SM_TRY(sm_table_opts_init(opts.table, &table));

	SM_GUARD(free_gate_at) struct sm_gate *gate = calloc(1, sizeof(*gate));
	SM_TRY_ALLOC(gate);
	SM_TRY(sm_changes_init(sides, &table, &opts, &gate->changes));
	SM_TRY(sm_judge(&gate->changes, &opts, &gate->judgement));
	sm_put_reason(&gate->reason, &gate->changes, &gate->judgement, sm_put_printable);
	sm_pack(&gate->reason, "", 1);
	SM_TRY(sm_packer_check(&gate->reason));
	*ret = sm_take(gate);
	return NULL;
}

enum sm_verdict sm_gate_verdict(const struct sm_gate *gate)
{
	return gate->judgement.verdict;
}

const char *sm_gate_reason(const struct sm_gate *gate)
{
	return (const char *)gate->reason.bytes.items;
}

struct sm_error *sm_gate_rows(const struct sm_gate *gate,
			      bool (*visit)(void *context, const struct sm_gate_row *row),
			      void *context)
{
	const struct sm_changes *changes = &gate->changes;
	for (size_t i = 0; i <= changes->row_count; i++) {
		const struct sm_change *change = i ? &changes->rows.items[i - 1] : &changes->whole;
		const struct sm_gate_row row = {
			.name = change->name,
			.event = changes->set.event,
			.unit = changes->set.unit,
			.self_before = change->self[SM_BEFORE],
			.self_after = change->self[SM_AFTER],
			.total_before = change->total[SM_BEFORE],
			.total_after = change->total[SM_AFTER],
			.margin = change->margin,
			.is_significant = sm_is_significant(change),
			.fails = sm_fails(&gate->judgement, changes, change),
		};
		if (!visit(context, &row))
			return sm_error_cancelled();
	}
	return NULL;
}

void sm_gate_median_runs(const struct sm_gate *gate, size_t *before, size_t *after)
{
	*before = sm_median_run(&gate->changes.set, SM_BEFORE);
	*after = sm_median_run(&gate->changes.set, SM_AFTER);
}

struct sm_error *sm_gate_print(const struct sm_gate *gate, int fd)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	sm_put_changes(&out, &gate->changes, &gate->judgement);
	return sm_flush_to(&out, fd, false);
}

struct sm_error *sm_gate_print_markdown(const struct sm_gate *gate, int fd)
{
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	sm_put_changes_as_markdown(&out, &gate->changes, &gate->judgement);
	return sm_flush_to(&out, fd, false);
}
