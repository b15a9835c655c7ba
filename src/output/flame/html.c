/* The page, with the profile in it as JSON. page/model.js describes that. */
#include "base/print.h"
#include "output/flame/flame.h"
#include "profile/diagnosis.h"

/* The build makes these from page/, the first two from the halves of page.html. */
extern const char sm_page_start[], sm_page_end[];

struct row {
	struct row_key {
		uint32_t node, thread;
	} key;
};

struct page {
	const struct sm_profile *profile;
	struct sm_packer out;
	struct sm_flame flame;
	struct sm_diagnosis diagnosis;
	SM_TABLE(struct row) rows;
	struct sm_ids by_sample, by_baseline_sample; /* rows */
};

static void free_page(struct page *self)
{
	sm_packer_free(&self->out);
	sm_flame_free(&self->flame);
	sm_diagnosis_free(&self->diagnosis);
	sm_table_free(&self->rows);
	sm_vec_free(&self->by_sample);
	sm_vec_free(&self->by_baseline_sample);
}

static struct sm_error *add_rows(struct page *self, const struct sm_profile *profile,
				 const struct sm_ids *nodes, struct sm_ids *ret)
{
	sm_for_each(sample, &profile->samples) {
		struct row_key key = { nodes->items[sample->stack] };
		SM_TRY(sm_strings_intern(
			&self->flame.strings,
			sm_strings_get(&profile->strings,
				       profile->contexts.items[sample->context].key.thread_name),
			&key.thread));
		const struct row *row = sm_table_put(&self->rows, &key);
		SM_TRY_ALLOC(row && sm_vec_push(ret, sm_table_id(&self->rows, row)));
	}
	return NULL;
}

#define put_list(out, name, item, vec, value)                           \
	do {                                                            \
		sm_put(out, ",\n\"" name "\": [");                      \
		sm_for_each(item, vec) {                                \
			sm_put(out, (item) == (vec)->items ? "" : ","); \
			sm_put_integer(out, value);                     \
		}                                                       \
		sm_put(out, "]");                                       \
	} while (0)

static struct sm_error *put_values(struct page *self, const struct sm_profile *profile,
				   const struct sm_value_view *view, const struct sm_ids *rows)
{
	SM_AUTO_FREE uint64_t *values = sm_new_array(self->rows.count, sizeof(*values));
	SM_TRY_ALLOC(values);
	SM_TRY(sm_value_view_total(profile, view, &(uint64_t){ 0 }));
	for (size_t id = 0; id < rows->count; id++)
		values[rows->items[id]] += sm_value_of(profile, view, id);
	for (size_t i = 0; i < self->rows.count; i++) {
		sm_put(&self->out, i ? "," : "");
		sm_put_decimal(&self->out, values[i], view->decimals);
	}
	return NULL;
}

static struct sm_error *put_metric(struct page *self, const struct sm_value_view *view,
				   const char *before)
{
	sm_put(&self->out, before);
	sm_put_member(&self->out, "{\"name\": ", view->name);
	sm_put_member(&self->out, ", \"unit\": ", view->unit);
	sm_put(&self->out, ", \"values\": [");
	SM_TRY(put_values(self, self->profile, view, &self->by_sample));
	sm_put(&self->out, "]");
	return NULL;
}

static bool has_column(const struct sm_ids *columns, uint32_t column)
{
	sm_for_each(id, columns)
		if (*id == column)
			return true;
	return false;
}

/* The chosen value comes first, and then every other that has samples. */
static struct sm_error *put_other_metrics(struct page *self, const struct sm_value_view *chosen)
{
	SM_AUTO_VEC struct sm_ids shown = { 0 };
	SM_TRY_ALLOC(sm_vec_append(&shown, chosen->columns.items, chosen->columns.count));
	sm_for_each(measure, &self->profile->measures) {
		for (enum sm_weight weight = SM_WEIGHT_PERIOD;
		     weight <= SM_WEIGHT_SAMPLES && (measure->samples || measure->weight);
		     weight++) {
			SM_GUARD(sm_value_view_free) struct sm_value_view view;
			SM_TRY(sm_value_view_init(self->profile,
						  sm_string_of(self->profile, measure->family),
						  weight, &view));
			if (has_column(&shown, view.main_column))
				continue;
			SM_TRY_ALLOC(sm_vec_append(&shown, view.columns.items, view.columns.count));
			SM_TRY(put_metric(self, &view, "},\n"));
		}
	}
	return NULL;
}

static void put_tree(struct page *self)
{
	struct sm_packer *out = &self->out;
	const struct sm_flame *flame = &self->flame;
	sm_put(out, ",\n\"strings\": [\"\"");
	sm_for_each(text, &flame->strings.texts)
		sm_put_member(out, ",", text->chars);
	sm_put(out, "]");
	put_list(out, "frameNames", frame, &flame->frames, frame->key.name);
	put_list(out, "frameBinaries", frame, &flame->frames, frame->binary);
	put_list(out, "frameSources", frame, &flame->frames, frame->source);
	put_list(out, "frameLines", frame, &flame->frames, frame->line);
	put_list(out, "frameKinds", frame, &flame->frames,
		 frame->kind + SM_CODE_KIND_COUNT * frame->key.is_inlined);
	put_list(out, "nodeDistances", node, &flame->tree,
		 sm_table_id(&flame->tree, node) - node->key.parent);
	put_list(out, "nodeFrames", node, &flame->tree,
		 node == flame->tree.items ? 0 : node->key.frame);
	put_list(out, "rowNodes", row, &self->rows, row->key.node);
	put_list(out, "rowThreads", row, &self->rows, row->key.thread);
}

struct sm_error *sm_write_html(const struct sm_profile *profile, const struct sm_value_view *view,
			       const struct sm_write_opts *opts, struct sm_sink *sink)
{
	SM_GUARD(free_page) struct page self = { profile };
	struct sm_packer *out = &self.out;
	SM_TRY(sm_flame_build(profile, opts, &self.flame));
	SM_TRY(add_rows(&self, profile, &self.flame.nodes, &self.by_sample));
	if (opts->baseline)
		SM_TRY(add_rows(&self, opts->baseline, &self.flame.baseline_nodes,
				&self.by_baseline_sample));
	SM_TRY(sm_diagnose(profile, &self.diagnosis));

	sm_put(out, sm_page_start);
	sm_put_member(out, "{\"title\": ", sm_flame_title(profile, opts));
	put_tree(&self);
	SM_TRY(put_metric(&self, view, ",\n\"metrics\": [\n"));
	if (opts->baseline) {
		sm_print(out, ", \"normalize\": %s, \"baseline\": [",
			 opts->normalize ? "true" : "false");
		SM_TRY(put_values(&self, opts->baseline, &self.flame.sides.before,
				  &self.by_baseline_sample));
		sm_put(out, "]");
	} else {
		SM_TRY(put_other_metrics(&self, view));
	}
	sm_put(out, "}],\n");
	sm_put_diagnosis(out, profile, &self.diagnosis);
	sm_put(out, "}");
	sm_put(out, sm_page_end);
	return sm_flush(out, sink, false);
}
