/* Every record of a recording, a line each, as it is read. */
#include "base/callbacks.h"
#include "base/grid.h"
#include "base/options.h"
#include "output/tables/options.h"
#include "pipeline/intake/open.h"
#include "record/sample.h"
#include <inttypes.h>

enum { RECORDS_PER_UPDATE = 1 << 14 };

static struct sm_error *describe_change(struct sm_packer *out, const struct sm_record *record)
{
	struct sm_text name = sm_text_of("");
	if (record->type == SM_RECORD_MMAP || record->type == SM_RECORD_MMAP2) {
		struct sm_mmap mmap;
		SM_TRY(sm_decode_mmap(record, &mmap));
		sm_print(out, "pid %d: %#" PRIx64 "+%#" PRIx64 " at offset %#" PRIx64 " of ",
			 (int)mmap.pid, mmap.start, mmap.length, mmap.offset);
		name = mmap.path;
	} else if (record->type == SM_RECORD_COMM) {
		struct sm_comm comm;
		SM_TRY(sm_decode_comm(record, &comm));
		sm_print(out, "%d/%d %s ", (int)comm.pid, (int)comm.tid,
			 record->misc & SM_MISC_COMM_EXEC ? "runs" : "is");
		name = comm.name;
	} else if (record->type == SM_RECORD_KSYMBOL) {
		struct sm_ksymbol symbol;
		SM_TRY(sm_decode_ksymbol(record, &symbol));
		sm_print(out, "%#" PRIx64 "+%#x %s ", symbol.address, symbol.length,
			 symbol.removed ? "was" : "is");
		name = symbol.name;
	} else if (record->type == SM_RECORD_CGROUP) {
		struct sm_cgroup cgroup;
		SM_TRY(sm_decode_cgroup(record, &cgroup));
		sm_print(out, "%" PRIu64 " is ", cgroup.id);
		name = cgroup.path;
	} else {
		struct sm_fork fork;
		SM_TRY(sm_decode_fork(record, &fork));
		sm_print(out, "%d/%d, child of %d/%d", (int)fork.pid, (int)fork.tid,
			 (int)fork.parent_pid, (int)fork.parent_tid);
	}
	sm_pack(out, name.chars, name.length);
	return NULL;
}

static struct sm_error *describe(struct sm_packer *out, struct sm_recording *recording,
				 const struct sm_record *record, struct sm_sample_id *id)
{
	const struct sm_events *events = &recording->events;
	const struct sm_event *event =
		record->type == SM_RECORD_SAMPLE ? sm_event_of_sample(events, record) : NULL;
	bool has_id = record->type < SM_RECORD_FIRST_USER_TYPE && record->type != SM_RECORD_SAMPLE;
	*id = has_id ? sm_decode_sample_id(events, record) : (struct sm_sample_id){ 0 };
	if (event) {
		struct sm_perf_sample sample;
		SM_TRY(event->name ? NULL : sm_recording_name_events(recording));
		SM_TRY(sm_decode_sample(event, record, &sample));
		*id = sample.id;
		sm_print(out,
			 "%s at %#" PRIx64 ", period %" PRIu64 ", %u chain entries, %u stack bytes",
			 event->name, sample.ip, sample.period, sample.chain.count,
			 sample.stack_size);
	} else if (record->type == SM_RECORD_LOST || record->type == SM_RECORD_LOST_SAMPLES) {
		struct sm_lost lost;
		SM_TRY(sm_decode_lost(events, record, &lost));
		sm_print(out, "%" PRIu64 " lost", lost.count);
	} else if (record->type == SM_RECORD_SWITCH || record->type == SM_RECORD_SWITCH_CPU_WIDE) {
		sm_put(out, record->misc & SM_MISC_SWITCH_OUT ? "out" : "in");
	} else if (strcmp(sm_record_name(record->type), "UNKNOWN") == 0) {
		sm_print(out, "type %u", record->type);
	}
	return sm_record_is_change(record->type) ? describe_change(out, record) : NULL;
}

static void put_number(struct sm_grid *grid, bool is_known, int64_t number)
{
	if (is_known)
		sm_print(&grid->cell, "%" PRId64, number);
	sm_grid_end_cell(grid, is_known ? SM_CELL_NUMBER : SM_CELL_NULL);
}

/* A table's columns have fixed widths here, so that it need not be held. */
static void put_record(struct sm_grid *grid, const struct sm_record *record,
		       const struct sm_sample_id *id, struct sm_text details)
{
	if (grid->style == SM_STYLE_TABLE) {
		sm_print(grid->out, "%10" PRIu64 " %6u %18" PRIu64 " %7d %7d  %-*s", record->offset,
			 record->size, id->time, (int)id->pid, (int)id->tid,
			 details.length ? 16 : 0, sm_record_name(record->type));
		sm_put(grid->out, details.length ? " " : "");
		sm_put_printable(grid->out, details);
		sm_put(grid->out, "\n");
		return;
	}
	put_number(grid, true, (int64_t)record->offset);
	put_number(grid, true, record->size);
	put_number(grid, id->fields & SM_SAMPLE_TIME, (int64_t)id->time);
	put_number(grid, id->fields & SM_SAMPLE_TID, (int32_t)id->pid);
	put_number(grid, id->fields & SM_SAMPLE_TID, (int32_t)id->tid);
	sm_grid_text(grid, sm_record_name(record->type));
	sm_pack(&grid->cell, details.chars, details.length);
	sm_grid_end_cell(grid, SM_CELL_TEXT);
}

static struct sm_error *list_all(struct sm_record_reader *stream,
				 const struct sm_callbacks *callbacks, struct sm_grid *grid, int fd)
{
	SM_GUARD(sm_packer_free) struct sm_packer details = { 0 };
	for (uint64_t count = 1;; count++) {
		struct sm_record record;
		struct sm_source *home;
		struct sm_sample_id id;
		SM_TRY(stream->next(stream, &home, &record));
		if (!record.data)
			return sm_tell_of_damage(&stream->recording.damage, stream->recording.name,
						 false, callbacks);
		details.bytes.count = 0;
		SM_TRY(sm_recording_absorb(&stream->recording, &record, callbacks));
		SM_TRY(describe(&details, &stream->recording, &record, &id));
		SM_TRY(sm_packer_check(&details));
		put_record(grid, &record, &id,
			   (struct sm_text){ details.bytes.count ? (const char *)details.bytes.items
								 : "",
					     details.bytes.count });
		SM_TRY(sm_flush_to(grid->out, fd, true));
		if (count % RECORDS_PER_UPDATE == 0)
			SM_TRY(sm_progress(callbacks, SM_STAGE_READING, record.offset, 0));
	}
}

struct sm_error *sm_print_records(const struct sm_input *recording, int fd,
				  const struct sm_callbacks *given_callbacks,
				  const struct sm_table_opts *given)
{
	struct sm_callbacks callbacks;
	struct sm_table_opts opts;
	SM_TRY(sm_table_opts_init(given, &opts));
	SM_TRY(sm_copy_options("sm_callbacks", given_callbacks, sizeof(callbacks), &callbacks));
	SM_GUARD(sm_packer_free) struct sm_packer out = { 0 };
	SM_GUARD(sm_grid_free) struct sm_grid grid = { &out, opts.style };
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *stream = NULL;
	SM_TRY(sm_open_recording(recording, &callbacks, &stream));
	if (opts.style == SM_STYLE_TABLE)
		sm_put(&out,
		       "    offset   size               time     pid     tid  type             details\n");
	else
		sm_grid_header(&grid, (const char *[]){ "offset", "size", "time", "pid", "tid",
							"type", "details", NULL });

	/* The records before a damaged one are what its reader wants to see. */
	struct sm_error *err = list_all(stream, &callbacks, &grid, fd);
	if (opts.style == SM_STYLE_JSON) {
		sm_grid_finish(&grid);
		sm_put(&out, "\n");
	}
	struct sm_error *unwritten = sm_flush_to(&out, fd, false);
	if (!err)
		return unwritten;
	sm_error_free(unwritten);
	return err;
}
