#include "output/tables/tables.h"
#include "profile/diagnosis.h"
#include <inttypes.h>

enum { MOST_ROWS_FOR_PEOPLE = 15 };

struct row {
	uint64_t count;
	uint32_t id;
};

struct informer {
	struct sm_packer *out;
	const struct sm_profile *profile;
	const struct sm_table_opts *opts;
	bool is_json;
	struct sm_diagnosis diagnosis;
	SM_VEC(struct row) rows;
};

static void free_informer(struct informer *self)
{
	sm_diagnosis_free(&self->diagnosis);
	sm_vec_free(&self->rows);
}

static struct sm_grid start_section(const struct informer *self, const char *name,
				    const char *const *columns)
{
	struct sm_grid grid = { self->out, self->opts->style, .width = self->opts->width };
	sm_print(self->out, self->is_json ? ",\n\"%s\": " : "\n%s:\n", name);
	sm_grid_header(&grid, columns);
	return grid;
}

static int largest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	return a->count != b->count ? SM_COMPARE(b->count, a->count) : SM_COMPARE(a->id, b->id);
}

/* Sorts the rows, and returns how many to show. */
static size_t rank_rows(struct informer *self)
{
	sm_vec_sort(&self->rows, largest_first);
	return self->is_json ? self->rows.count
			     : SM_MIN(self->rows.count, (size_t)MOST_ROWS_FOR_PEOPLE);
}

static void end_section(const struct informer *self, struct sm_grid *grid, size_t left_out)
{
	sm_grid_finish(grid);
	sm_grid_free(grid);
	if (left_out)
		sm_print(self->out, "and %zu more; --json lists them all\n", left_out);
}

static void put_overview(const struct informer *self)
{
	const struct sm_profile *profile = self->profile;
	const struct {
		const char *key, *label, *unit;
		uint64_t value;
	} facts[] = {
		{ "samples", "samples:   ", "", profile->stats[SM_STAT_SAMPLES] },
		{ "lost_samples", "lost:      ", "", profile->stats[SM_STAT_LOST_SAMPLES] },
		{ "truncated_samples", "truncated: ", "",
		  profile->stats[SM_STAT_TRUNCATED_SAMPLES] },
		{ "duration_ns", "duration:  ", "nanoseconds", profile->duration },
	};
	for (size_t i = 0; i < SM_COUNT_OF(facts); i++) {
		if (self->is_json) {
			sm_print(self->out, "%s\"%s\": ", i ? ", " : "{", facts[i].key);
			sm_put_integer(self->out, facts[i].value);
			continue;
		}
		sm_put(self->out, facts[i].label);
		sm_put_amount(self->out, (double)facts[i].value, facts[i].unit);
		sm_put(self->out, "\n");
	}
	if (self->is_json)
		sm_print(self->out,
			 ",\n\"cut_inputs\": %" PRIu64 ", \"damaged_inputs\": %" PRIu64
			 ", \"skipped_bytes\": %" PRIu64,
			 profile->stats[SM_STAT_CUT_INPUTS], profile->stats[SM_STAT_DAMAGED_INPUTS],
			 profile->stats[SM_STAT_SKIPPED_BYTES]);
	sm_put(self->out, self->is_json ? ",\n\"comments\": [" : "");
	sm_for_each(comment, &profile->comments) {
		if (self->is_json) {
			sm_put_member(self->out, comment == profile->comments.items ? "" : ", ",
				      sm_string_of(profile, comment->key));
		} else if (comment - profile->comments.items < MOST_ROWS_FOR_PEOPLE) {
			sm_put_printable(self->out,
					 sm_strings_get(&profile->strings, comment->key));
			sm_put(self->out, "\n");
		}
	}
	sm_put(self->out, self->is_json ? "]" : "");
}

static void put_events(const struct informer *self)
{
	const struct sm_profile *profile = self->profile;
	struct sm_grid grid = start_section(
		self, "events", (const char *[]){ "name", "samples", "weight", "unit", NULL });
	sm_for_each(measure, &profile->measures) {
		const struct sm_column *weights = &profile->columns.items[measure->weight_column];
		sm_grid_text(&grid, sm_string_of(profile, measure->name));
		sm_put_cell(&grid, (double)measure->samples, "", false);
		sm_put(&grid.cell,
		       measure->weight > INT64_MAX && profile->has_negative_values ? "-" : "");
		sm_put_decimal(&grid.cell,
			       grid.cell.bytes.count ? -measure->weight : measure->weight,
			       weights->decimals);
		sm_grid_end_cell(&grid, SM_CELL_NUMBER);
		sm_grid_text(&grid, sm_string_of(profile, weights->unit));
	}
	end_section(self, &grid, 0);
}

static struct sm_error *put_processes(struct informer *self)
{
	const struct sm_profile *profile = self->profile;
	bool has_heaps = self->is_json;
	for (uint32_t id = 0; id < profile->parts.count; id++) {
		const struct sm_part *part = &profile->parts.items[id];
		struct row row = { 0, id };
		sm_for_each(sample, &part->samples)
			row.count += sm_sample_count_of(profile, *sample);
		has_heaps |= part->heap != 0;
		SM_TRY_ALLOC((part->pid == UINT32_MAX && !part->name) ||
			     sm_vec_push(&self->rows, row));
	}
	if (!self->rows.count && !self->is_json)
		return NULL;
	struct sm_grid grid =
		start_section(self, "processes",
			      (const char *[]){ "pid", "name", "samples", has_heaps ? "heap" : NULL,
						"dump", NULL });
	size_t shown = rank_rows(self);
	for (size_t i = 0; i < shown; i++) {
		const struct sm_part *part = &profile->parts.items[self->rows.items[i].id];
		sm_print(&grid.cell, "%d", (int)part->pid);
		sm_grid_end_cell(&grid, SM_CELL_NUMBER);
		sm_grid_text(&grid, sm_string_of(profile, part->name));
		sm_put_cell(&grid, (double)self->rows.items[i].count, "", false);
		if (!has_heaps)
			continue;
		sm_put(&grid.cell, sm_string_of(profile, part->heap));
		sm_grid_end_cell(&grid, part->heap ? SM_CELL_TEXT : SM_CELL_NULL);
		if (part->heap)
			sm_put_integer(&grid.cell, part->dump);
		sm_grid_end_cell(&grid, part->heap ? SM_CELL_NUMBER : SM_CELL_NULL);
	}
	end_section(self, &grid, self->rows.count - shown);
	return NULL;
}

static const char *symbols_of(const struct sm_file *file)
{
	return file->has_lines				  ? "lines"
	       : file->has_functions			  ? "functions"
	       : file->why_unnamed == SM_UNNAMED_MISSING  ? "not found"
	       : file->why_unnamed == SM_UNNAMED_STRIPPED ? "stripped"
							  : "none";
}

static struct sm_error *put_binaries(struct informer *self)
{
	const struct sm_profile *profile = self->profile;
	self->rows.count = 0;
	for (uint32_t id = 1; id < profile->files.count; id++) {
		struct row row = { self->diagnosis.files.items[id].frames, id };
		SM_TRY_ALLOC(!row.count || !profile->files.items[id].key.path ||
			     sm_vec_push(&self->rows, row));
	}
	if (!self->rows.count && !self->is_json)
		return NULL;
	struct sm_grid grid =
		start_section(self, "binaries",
			      (const char *[]){ "path", "build_id", "frames", "unnamed", "symbols",
						"symbols_from", NULL });
	size_t shown = rank_rows(self);
	for (size_t i = 0; i < shown; i++) {
		const struct sm_file *file = &profile->files.items[self->rows.items[i].id];
		sm_grid_text(&grid, sm_string_of(profile, file->key.path));
		sm_grid_text(&grid, sm_string_of(profile, file->key.build_id));
		sm_put_cell(&grid, (double)self->rows.items[i].count, "", false);
		sm_put_cell(&grid,
			    (double)self->diagnosis.files.items[self->rows.items[i].id].unnamed, "",
			    false);
		sm_grid_text(&grid, symbols_of(file));
		sm_grid_text(&grid, !file->symbols_from && file->has_functions
					    ? "the input"
					    : sm_string_of(profile, file->symbols_from));
	}
	end_section(self, &grid, self->rows.count - shown);
	return NULL;
}

static void put_findings(const struct informer *self)
{
	sm_put(self->out, self->diagnosis.findings.count ? "\ndiagnosis:\n"
							 : "\ndiagnosis: nothing seems wrong\n");
	sm_for_each(finding, &self->diagnosis.findings) {
		sm_print(self->out, "%td. ", finding - self->diagnosis.findings.items + 1);
		sm_put_printable(self->out, sm_text_of(finding->problem));
		sm_print(self->out, "\n   cure: %s\n", finding->cure);
	}
}

struct sm_error *sm_put_info(struct sm_packer *out, const struct sm_profile *profile,
			     const struct sm_table_opts *opts)
{
	SM_GUARD(free_informer)
	struct informer self = { out, profile, opts, opts->style == SM_STYLE_JSON };
	if (opts->style == SM_STYLE_CSV)
		return sm_error_usage("a summary is several tables, so it cannot be CSV");
	SM_TRY(sm_diagnose(profile, &self.diagnosis));
	put_overview(&self);
	put_events(&self);
	SM_TRY(put_processes(&self));
	SM_TRY(put_binaries(&self));
	if (!self.is_json) {
		put_findings(&self);
		return NULL;
	}
	sm_put(out, ",\n");
	sm_put_diagnosis(out, profile, &self.diagnosis);
	sm_put(out, "}\n");
	return NULL;
}
