/* Filling the tables. */
#include "output/sqlite/rows.h"
#include "base/callbacks.h"
#include "base/text.h"
#include "profile/timeline.h"
#include "profile/tree.h"

struct process {
	struct sm_thread_key key; /* with no tid */
};

/* The first failure sticks. */
struct filler {
	const struct sm_profile *profile;
	const struct sm_callbacks *callbacks;
	sqlite3 *database;
	sqlite3_stmt *insert;
	int status, column;
	uint64_t rows;
	struct sm_bytes text, chain;
	struct sm_tree tree;
	struct sm_ids by_stack, upids;
	struct sm_entries entries;
	SM_TABLE(struct process) processes;
};

static void free_filler(struct filler *self)
{
	sqlite3_finalize(self->insert);
	sm_vec_free(&self->text);
	sm_vec_free(&self->chain);
	sm_table_free(&self->tree);
	sm_vec_free(&self->by_stack);
	sm_vec_free(&self->upids);
	sm_vec_free(&self->entries);
	sm_table_free(&self->processes);
}

static void note(struct filler *self, int status)
{
	self->status = self->status || status == SQLITE_DONE ? self->status : status;
}

static void begin(struct filler *self, const char *sql)
{
	sqlite3_finalize(self->insert);
	note(self, sqlite3_prepare_v2(self->database, sql, -1, &self->insert, NULL));
}

/* NULL unless it `is_known`. */
static void add_number_if(struct filler *self, bool is_known, uint64_t number)
{
	self->column++;
	note(self, is_known ? sqlite3_bind_int64(self->insert, self->column, (int64_t)number)
			    : sqlite3_bind_null(self->insert, self->column));
}

static void add_number(struct filler *self, uint64_t number)
{
	add_number_if(self, true, number);
}

/* NULL if it is empty. */
static void add_text(struct filler *self, const char *text)
{
	self->text.count = 0;
	note(self, sm_append_escaped(&self->text, sm_text_of(text), SM_ESCAPE_INVALID)
			   ? SQLITE_OK
			   : SQLITE_NOMEM);
	note(self, sqlite3_bind_text64(self->insert, ++self->column,
				       *text ? (const char *)self->text.items : NULL,
				       self->text.count, SQLITE_TRANSIENT, SQLITE_UTF8));
}

static void add_string(struct filler *self, sm_string id)
{
	add_text(self, sm_string_of(self->profile, id));
}

static struct sm_error *end_row(struct filler *self)
{
	self->column = 0;
	note(self, self->status ? SQLITE_OK : sqlite3_step(self->insert));
	SM_TRY(sm_database_check(self->database, self->status, SM_ERROR_SYSTEM, NULL));
	sqlite3_reset(self->insert);
	return ++self->rows % (1 << 16) ? NULL
					: sm_progress(self->callbacks, SM_STAGE_WRITING, 0, 0);
}

static struct sm_error *fill_mappings(struct filler *self)
{
	const struct sm_profile *profile = self->profile;
	SM_AUTO_FREE bool *is_listed = sm_new_array(profile->mappings.count, sizeof(bool));
	SM_TRY_ALLOC(is_listed);
	begin(self,
	      "INSERT INTO stack_profile_mapping VALUES(?, coalesce(?, ''), ?, 0, ?, ?, 0, coalesce(?, ''))");
	sm_for_each(location, &profile->locations) {
		const struct sm_mapping *mapping = &profile->mappings.items[location->mapping];
		if (is_listed[location->mapping])
			continue;
		is_listed[location->mapping] = true;
		add_number(self, location->mapping);
		add_string(self, sm_file_of(profile, location->mapping)->key.build_id);
		add_number(self, mapping->offset);
		add_number(self, mapping->start);
		add_number(self, mapping->start + mapping->key.length);
		add_string(self, sm_file_of(profile, location->mapping)->key.path);
		SM_TRY(end_row(self));
	}
	return NULL;
}

static struct sm_error *fill_frames(struct filler *self)
{
	const struct sm_profile *profile = self->profile;
	begin(self, "INSERT INTO stack_profile_frame VALUES(?1, ?2, ?3, ?4, ?1, NULL, NULL, ?5)");
	sm_for_each(location, &profile->locations) {
		self->chain.count = 0;
		for (uint32_t line = location->line_count; line--;) {
			struct sm_text name = sm_strings_get(
				&profile->strings, sm_function_at(profile, location, line)->name);
			SM_TRY_ALLOC(sm_vec_append(&self->chain, name.chars, name.length) &&
				     sm_vec_push(&self->chain, line ? ';' : '\0'));
		}
		add_number(self, sm_table_id(&profile->locations, location));
		add_string(self, sm_function_at(profile, location, location->line_count - 1)->name);
		add_number(self, location->mapping);
		add_number(self,
			   location->key.file
				   ? sm_mapping_offset(&profile->mappings.items[location->mapping],
						       location->key.position)
				   : 0);
		add_text(self, self->chain.count ? (const char *)self->chain.items : "");
		SM_TRY(end_row(self));
	}
	begin(self, "INSERT INTO stack_profile_symbol VALUES(NULL, ?, ?, ?, nullif(?, 0), ?)");
	sm_for_each(location, &profile->locations) {
		for (uint32_t line = 0; line < location->line_count; line++) {
			add_number(self, sm_table_id(&profile->locations, location));
			add_string(self, sm_function_at(profile, location, line)->name);
			add_string(self, sm_function_at(profile, location, line)->source);
			add_number(self, profile->lines.items[location->first_line + line].number);
			add_number(self, line + 1 < location->line_count);
			SM_TRY(end_row(self));
		}
	}
	return NULL;
}

static struct sm_error *choose_location(void *profile, const struct sm_location *location,
					uint32_t line, uint32_t *ret)
{
	*ret = line ? SM_NO_FRAME
		    : sm_table_id(&((const struct sm_profile *)profile)->locations, location);
	return NULL;
}

static struct sm_error *fill_callsites(struct filler *self)
{
	SM_TRY(sm_tree_add(&self->tree, self->profile, choose_location, (void *)self->profile,
			   &self->by_stack));
	SM_AUTO_FREE uint32_t *depths = sm_new_array(self->tree.count, sizeof(*depths));
	SM_TRY_ALLOC(depths);
	begin(self, "INSERT INTO stack_profile_callsite VALUES(?, ?, ?, ?)");
	for (size_t id = 1; id < self->tree.count; id++) {
		struct sm_node_key node = self->tree.items[id].key;
		depths[id] = depths[node.parent] + 1;
		add_number(self, id);
		add_number(self, depths[node.parent]);
		add_number_if(self, node.parent, node.parent);
		add_number(self, node.frame);
		SM_TRY(end_row(self));
	}
	return NULL;
}

static struct sm_error *fill_threads(struct filler *self)
{
	const struct sm_profile *profile = self->profile;
	begin(self, "INSERT OR REPLACE INTO process(id, upid, pid, name) VALUES(?1, ?1, ?2, ?3)");
	sm_for_each(thread, &profile->threads) {
		struct sm_thread_key key = { thread->key.pid, 0, thread->key.lifetime,
					     thread->key.origin };
		const struct process *process = sm_table_put(&self->processes, &key);
		SM_TRY_ALLOC(process &&
			     sm_vec_push(&self->upids, sm_table_id(&self->processes, process)));
		add_number(self, *sm_vec_last(&self->upids));
		add_number_if(self, key.pid != UINT32_MAX, key.pid);
		add_string(self, thread->process_name);
		SM_TRY(end_row(self));
	}
	begin(self,
	      "INSERT INTO thread(id, utid, tid, name, upid, is_main_thread, is_idle) VALUES(?1, ?1, ?2, ?3, ?4, ?5, ?2 IS 0)");
	for (size_t id = 0; id < profile->threads.count; id++) {
		const struct sm_thread *thread = &profile->threads.items[id];
		add_number(self, id);
		add_number_if(self, thread->key.tid != UINT32_MAX, thread->key.tid);
		add_string(self, thread->name);
		add_number(self, self->upids.items[id]);
		add_number_if(self, thread->key.tid != UINT32_MAX,
			      thread->key.tid == thread->key.pid);
		SM_TRY(end_row(self));
	}
	return NULL;
}

static struct sm_error *fill_samples(struct filler *self)
{
	static const char *const modes[8] = { "unknown",      "kernel",	    "user",    "hypervisor",
					      "guest_kernel", "guest_user", "unknown", "unknown" };
	const struct sm_profile *profile = self->profile;
	SM_TRY(sm_list_entries(profile, &self->entries));
	begin(self,
	      "INSERT INTO perf_sample VALUES(NULL, ?1, ?2, ?3, ?4, ?5, NULL, ?6, ?7, CASE ?9 WHEN 1 THEN ?8 ELSE 1.0 * ?8 / ?9 END, ?10)");
	sm_for_each(entry, &self->entries) {
		const struct sm_timed_sample *timed = &entry->timed;
		const struct sm_measure *measure = &profile->measures.items[timed->measure];
		struct sm_sample sample = profile->samples.items[timed->sample];
		struct sm_context_key context = profile->contexts.items[sample.context].key;
		if (measure->group && profile->allocations.count)
			continue;
		add_number_if(self, timed->is_kept, (uint64_t)timed->time);
		add_number(self, context.thread);
		add_number_if(self, timed->cpu != SM_NO_CPU, timed->cpu);
		add_text(self, modes[timed->mode % SM_COUNT_OF(modes)]);
		add_number(self, self->by_stack.items[sample.stack]);
		add_number(self, timed->measure);
		add_number(self, entry->count);
		add_number(self, timed->weight);
		add_number(self, sm_power_of_ten(
					 profile->columns.items[measure->weight_column].decimals));
		add_number_if(self, context.labels, context.labels);
		SM_TRY(end_row(self));
	}
	return NULL;
}

static struct sm_error *fill_allocations(struct filler *self)
{
	const struct sm_profile *profile = self->profile;
	begin(self, "INSERT INTO heap_profile_allocation VALUES(NULL, ?, ?, ?, ?, ?, ?)");
	sm_for_each(change, &profile->allocations) {
		struct sm_sample sample = profile->samples.items[change->sample];
		size_t count;
		const struct sm_label *labels = sm_labels_of(profile, sample.context, &count);
		while (count && strcmp(sm_string_of(profile, labels[count - 1].key), "heap") != 0)
			count--;
		add_number(self, (uint64_t)change->time);
		add_number(self,
			   self->upids.items[profile->contexts.items[sample.context].key.thread]);
		add_string(self, count ? labels[count - 1].text : 0);
		add_number(self, self->by_stack.items[sample.stack]);
		add_number(self, (uint64_t)change->count);
		add_number(self, (uint64_t)change->size);
		SM_TRY(end_row(self));
	}
	return NULL;
}

static struct sm_error *fill_descriptions(struct filler *self)
{
	static const char *const stats[SM_STAT_COUNT] = {
		"samples",
		"lost_samples",
		"truncated_samples",
		"frames",
		"unnamed_frames",
		"truncated_copy_too_small",
		"truncated_binary_missing",
		"truncated_no_rule",
		"truncated_bad_stack",
		"truncated_unsupported",
		"truncated_depth_limit",
		"skipped_inputs",
		"cut_inputs",
		"damaged_inputs",
		"skipped_bytes",
	};
	const struct sm_profile *profile = self->profile;
	begin(self,
	      "INSERT INTO stats(key, name, severity, source, value) VALUES(?, ?, ?, 'analysis', ?)");
	for (size_t id = 0; id < SM_STAT_COUNT; id++) {
		add_number(self, id);
		add_text(self, stats[id]);
		add_text(self, id == SM_STAT_LOST_SAMPLES || id >= SM_STAT_SKIPPED_INPUTS
				       ? "data_loss"
				       : "info");
		add_number(self, profile->stats[id]);
		SM_TRY(end_row(self));
	}
	begin(self, "INSERT INTO event VALUES(?, ?, ?)");
	sm_for_each(measure, &profile->measures) {
		add_number(self, sm_table_id(&profile->measures, measure));
		add_string(self, measure->name);
		add_string(self, profile->columns.items[measure->weight_column].unit);
		SM_TRY(end_row(self));
	}
	begin(self, "INSERT INTO label VALUES(?, ?, coalesce(?, ?))");
	for (sm_string set = 1; set < sm_strings_count(&profile->label_sets); set++) {
		struct sm_text bytes = sm_strings_get(&profile->label_sets, set);
		for (const struct sm_label *label = (const void *)bytes.chars;
		     (const char *)label < bytes.chars + bytes.length; label++) {
			add_number(self, set);
			add_string(self, label->key);
			add_string(self, label->text);
			add_number(self, label->number);
			SM_TRY(end_row(self));
		}
	}
	return NULL;
}

struct sm_error *sm_database_build(const struct sm_profile *profile,
				   const struct sm_callbacks *callbacks, sqlite3 **ret)
{
	int status =
		sqlite3_open_v2(":memory:", ret, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
	SM_TRY(sm_database_check(*ret, status, SM_ERROR_SYSTEM, NULL));
	SM_GUARD(free_filler) struct filler self = { profile, callbacks, *ret };
	SM_AUTO_FREE char *start = sm_format(
		"PRAGMA journal_mode = OFF; PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN; %s",
		SM_APPLICATION_ID, SM_SCHEMA_VERSION, sm_database_schema);
	SM_TRY_ALLOC(start);
	SM_TRY(sm_database_check(*ret, sqlite3_exec(*ret, start, NULL, NULL, NULL), SM_ERROR_SYSTEM,
				 NULL));
	SM_TRY(fill_mappings(&self));
	SM_TRY(fill_frames(&self));
	SM_TRY(fill_callsites(&self));
	SM_TRY(fill_threads(&self));
	SM_TRY(fill_samples(&self));
	SM_TRY(fill_allocations(&self));
	SM_TRY(fill_descriptions(&self));
	begin(&self, "COMMIT");
	return end_row(&self);
}
