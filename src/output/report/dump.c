#include "output/report/dump.h"

#include <inttypes.h>

static const char *const execution_names[] = { "native_method", "interpreted_jvm_method",
					       "jit_jvm_method", "art_method" };

static const char *const error_names[] = {
	"ERROR_NONE",
	"ERROR_UNKNOWN",
	"ERROR_NOT_ENOUGH_STACK",
	"ERROR_MEMORY_INVALID",
	"ERROR_UNWIND_INFO",
	"ERROR_INVALID_MAP",
	"ERROR_MAX_FRAME_EXCEEDED",
	"ERROR_REPEATED_FRAME",
	"ERROR_INVALID_ELF",
};

const char *sm_execution_name(uint32_t type)
{
	return type < SM_COUNT_OF(execution_names) ? execution_names[type] : "unknown";
}

void sm_dump_header(struct sm_printer *printer)
{
	sm_print_line(printer, "magic: SIMPLEPERF\nversion: 1");
}

static void dump_sample(struct sm_printer *printer, const Sm__Report__Sample *sample,
			uint64_t number)
{
	sm_print_line(printer, "sample %" PRIu64 ":", number);
	if (sample->has_event_type_id)
		sm_print_line(printer, "  event_type_id: %" PRIu32, sample->event_type_id);
	sm_print_line(printer, "  time: %" PRIu64 "\n  event_count: %" PRIu64, sample->time,
		      sample->event_count);
	sm_print_line(printer, "  thread_id: %" PRId32 "\n  callchain:", sample->thread_id);
	for (size_t i = 0; i < sample->n_callchain; i++) {
		const Sm__Report__Frame *frame = sample->callchain[i];
		sm_print_line(printer,
			      "    vaddr_in_file: %" PRIx64 "\n    file_id: %" PRIu32
			      "\n    symbol_id: %" PRId32,
			      frame->vaddr_in_file, frame->file_id, frame->symbol_id);
		if (frame->has_execution_type)
			sm_print_line(printer, "    execution_type: %s",
				      sm_execution_name(frame->execution_type));
	}
	const Sm__Report__UnwindingResult *result = sample->unwinding_result;
	if (!result)
		return;
	sm_print_line(printer, "  unwinding_result:\n    raw_error_code: %" PRIu32,
		      result->raw_error_code);
	sm_print_line(printer, "    error_addr: 0x%" PRIx64 "\n    error_code: %s",
		      result->error_addr,
		      error_names[result->error_code < SM_COUNT_OF(error_names) ? result->error_code
										: 1]);
}

static void dump_file(struct sm_printer *printer, const Sm__Report__File *file)
{
	sm_print_line(printer, "file:\n  id: %" PRIu32, file->id);
	sm_print_text(printer, "  path: ", file->path);
	for (size_t i = 0; i < file->n_symbol; i++)
		sm_print_text(printer, "  symbol: ", file->symbol[i]);
	for (size_t i = 0; i < file->n_mangled_symbol; i++)
		sm_print_text(printer, "  mangled_symbol: ", file->mangled_symbol[i]);
}

static void print_if_any(struct sm_printer *printer, const char *lead, const char *value)
{
	if (value)
		sm_print_text(printer, lead, value);
}

void sm_dump_meta_details(struct sm_printer *printer, const Sm__Report__MetaInfo *meta)
{
	for (size_t i = 0; i < meta->n_event_type; i++)
		sm_print_text(printer, "  event_type: ", meta->event_type[i]);
	print_if_any(printer, "  app_package_name: ", meta->app_package_name);
	print_if_any(printer, "  app_type: ", meta->app_type);
	print_if_any(printer, "  android_sdk_version: ", meta->android_sdk_version);
	print_if_any(printer, "  android_build_type: ", meta->android_build_type);
}

void sm_dump_record(struct sm_printer *printer, const Sm__Report__Record *record, uint64_t *samples)
{
	if (record->sample)
		dump_sample(printer, record->sample, ++*samples);
	if (record->lost)
		sm_print_line(printer,
			      "lost_situation:\n  sample_count: %" PRIu64
			      "\n  lost_count: %" PRIu64,
			      record->lost->sample_count, record->lost->lost_count);
	if (record->file)
		dump_file(printer, record->file);
	if (record->thread) {
		sm_print_line(printer, "thread:\n  thread_id: %" PRIu32 "\n  process_id: %" PRIu32,
			      record->thread->thread_id, record->thread->process_id);
		sm_print_text(printer, "  thread_name: ", record->thread->thread_name);
	}
	if (record->meta_info) {
		sm_print_line(printer, "meta_info:");
		sm_dump_meta_details(printer, record->meta_info);
		if (record->meta_info->has_trace_offcpu)
			sm_print_line(printer, "  trace_offcpu: %s",
				      record->meta_info->trace_offcpu ? "true" : "false");
	}
	const Sm__Report__ContextSwitch *change = record->context_switch;
	if (change)
		sm_print_line(printer,
			      "context_switch:\n  switch_on: %s\n  time: %" PRIu64
			      "\n  thread_id: %" PRIu32,
			      change->switch_on ? "true" : "false", change->time,
			      change->thread_id);
}
