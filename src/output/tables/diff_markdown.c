#include "output/tables/diff.h"

#include "output/tables/diff_words.h"
#include "output/tables/tables.h"

/* In characters. A comment on a pull request has a limit, and a C++ name has none. */
enum { LONGEST_NAME = 160 };

static void put_shortened(struct sm_packer *out, struct sm_text text)
{
	size_t count = sm_character_count(text);
	if (count > LONGEST_NAME) {
		size_t tail = sm_prefix_size(text, count - LONGEST_NAME / 2);
		sm_put_printable(out, (struct sm_text){ text.chars,
							sm_prefix_size(text, LONGEST_NAME / 2) });
		sm_put(out, "\u2026");
		text = (struct sm_text){ text.chars + tail, text.length - tail };
	}
	sm_put_printable(out, text);
}

static void put_backticks(struct sm_packer *out, size_t count)
{
	while (count--)
		sm_put(out, "`");
}

/* In a code span nothing is markup, a link or a mention. Only a table's | still needs an escape. */
static void put_span(struct sm_packer *out, struct sm_text text, bool is_in_cell)
{
	SM_GUARD(sm_packer_free) struct sm_packer shown = { 0 };
	put_shortened(&shown, text.length ? text : sm_text_of(" "));
	out->failed |= shown.failed;
	size_t longest_run = 0, run = 0;
	sm_for_each(byte, &shown.bytes) {
		run = *byte == '`' ? run + 1 : 0;
		longest_run = SM_MAX(longest_run, run);
	}
	put_backticks(out, longest_run + 1);
	sm_put(out, longest_run ? " " : "");
	sm_for_each(byte, &shown.bytes) {
		bool precedes_bar = byte != sm_vec_last(&shown.bytes) && byte[1] == '|';
		if (is_in_cell && *byte == '|')
			sm_put(out, "\\|");
		else if (is_in_cell && *byte == '\\' && precedes_bar)
			sm_put(out, "\\x5c"); /* renderers disagree on whether \\| ends a cell */
		else
			sm_pack(out, byte, 1);
	}
	sm_put(out, longest_run ? " " : "");
	put_backticks(out, longest_run + 1);
}

static void put_code(struct sm_packer *out, struct sm_text text)
{
	put_span(out, text, false);
}

static void put_row(struct sm_packer *out, const struct sm_changes *changes,
		    const struct sm_change *row, bool fails)
{
	double change = sm_change_of(row->self);
	sm_print(out, "| %s | ",
		 fails			   ? "**fails**"
		 : !sm_is_significant(row) ? ""
		 : change > 0		   ? "grew"
					   : "shrank");
	put_span(out, sm_text_of(row->name), true);
	sm_put(out, " | ");
	sm_put_amount(out, row->self[SM_BEFORE], changes->set.unit);
	sm_put(out, " | ");
	sm_put_amount(out, row->self[SM_AFTER], changes->set.unit);
	sm_put(out, " | ");
	sm_put_percent(out, changes, change);
	sm_put(out, " | ");
	sm_put_margin(out, changes, row->margin);
	sm_put(out, " | ");
	sm_put_percent(out, changes, sm_change_of(row->total));
	sm_put(out, " |\n");
}

void sm_put_changes_as_markdown(struct sm_packer *out, const struct sm_changes *changes,
				const struct sm_judgement *judgement)
{
	static const char *const verdicts[] = {
		[SM_VERDICT_PASS] = "**Passed:** ",
		[SM_VERDICT_REGRESSION] = "**Regression:** ",
		[SM_VERDICT_UNMEASURED] = "**Could not measure:** ",
	};
	if (judgement->verdict != SM_VERDICT_NONE) {
		sm_put(out, verdicts[judgement->verdict]);
		sm_put_reason(out, changes, judgement, put_code);
		sm_put(out, ".\n\n");
	}
	sm_put_summary(out, changes, put_code, "- ");
	if (!changes->rows.count)
		return;
	sm_print(
		out,
		"\n| | %s | before | after | self | margin | total |\n|---|---|--:|--:|--:|--:|--:|\n",
		sm_grouping_name(changes->opts.by));
	for (size_t i = 0; i < changes->row_count; i++) {
		const struct sm_change *row = &changes->rows.items[i];
		put_row(out, changes, row, sm_fails(judgement, changes, row));
	}
	sm_put(out, "\nPercentages are of the earlier total.");
	if (changes->row_count < changes->rows.count)
		sm_print(out, " These are the largest %zu of %zu changes.", changes->row_count,
			 changes->rows.count);
	sm_put(out, "\n");
}
