#include "output/report/writer.h"

#include "base/text.h"
#include <endian.h>
#include <inttypes.h>

/* how far past a stack copy a bad read still blames the copy */
enum { STACK_REACH = 128 << 10 };

/* The original writes a field even when it is zero. */
#define set(message, field, value) ((message).has_##field = true, (message).field = (value))

void sm_report_writer_free(struct sm_report_writer *writer)
{
	sm_for_each(file, &writer->files) {
		sm_vec_free(&file->shown);
		sm_vec_free(&file->raw);
	}
	sm_table_free(&writer->files);
	sm_table_free(&writer->symbols);
	sm_vec_free(&writer->frames);
	sm_vec_free(&writer->pointers);
	sm_printer_free(&writer->printer);
}

/* As text, the records that come this way look as they do in a dump. */
static struct sm_error *write_record(struct sm_report_writer *writer,
				     const Sm__Report__Record *record)
{
	struct sm_printer *printer = &writer->printer;
	if (writer->protobuf) {
		size_t size = sm__report__record__get_packed_size(record);
		uint32_t prefix = htole32((uint32_t)size);
		uint8_t *at = sm_vec_extend(&printer->buffer, sizeof(prefix) + size);
		SM_TRY_ALLOC(at);
		sm__report__record__pack(record, mempcpy(at, &prefix, sizeof(prefix)));
	} else {
		sm_dump_record(printer, record, &writer->samples);
	}
	return sm_printer_flush(printer, false);
}

#define write_message(writer, field, message)                          \
	({                                                             \
		Sm__Report__Record record_ = SM__REPORT__RECORD__INIT; \
		record_.field = (message);                             \
		write_record(writer, &record_);                        \
	})

struct sm_error *sm_report_write_start(struct sm_report_writer *writer,
				       const Sm__Report__MetaInfo *meta)
{
	static const char header[12] = "SIMPLEPERF\1";

	writer->meta = meta;
	if (writer->protobuf) {
		SM_TRY_ALLOC(sm_vec_append(&writer->printer.buffer, header, sizeof(header)));
		return write_message(writer, meta_info, (Sm__Report__MetaInfo *)meta);
	}
	sm_print_line(&writer->printer, "meta_info:\n  trace_offcpu: %s",
		      meta->trace_offcpu ? "true" : "false");
	sm_dump_meta_details(&writer->printer, meta);
	return NULL;
}

static void print_frame(struct sm_report_writer *writer, const struct sm_simpleperf_frame *frame,
			bool is_leaf)
{
	struct sm_printer *printer = &writer->printer;
	size_t outdent = is_leaf ? 2 : 0;
	sm_print_line(printer, "%svaddr_in_file: %" PRIx64, &"    "[outdent], frame -> address);
	sm_print_text(printer, &"    file: "[outdent], frame -> file -> shown_path);

	SM_AUTO_FREE char *stand_in =
		frame->symbol
			? NULL
			: sm_format("*%s[+%" PRIx64 "]", frame->file->base_name, frame->address);
	printer->failed |= !frame->symbol && !stand_in;
	sm_print_text(printer, &"    symbol: "[outdent],
		      frame -> symbol ? frame -> symbol -> shown : stand_in);
	if (writer->show_execution_type)
		sm_print_text(printer, &"    execution_type: "[outdent],
			      sm_execution_name(frame->execution));
}

static struct sm_error *print_sample(struct sm_report_writer *writer,
				     const struct sm_reported_sample *sample,
				     const char *thread_name)
{
	struct sm_printer *printer = &writer->printer;
	const Sm__Report__MetaInfo *meta = writer->meta;
	sm_print_text(printer, "sample:\n  event_type: ",
		      sample->event < meta->n_event_type ? meta->event_type[sample->event]
							 : "unknown");
	sm_print_line(printer,
		      "  time: %" PRIu64 "\n  event_count: %" PRIu64 "\n  thread_id: %" PRId32,
		      sample->time, sample->period, (int32_t)sample->tid);
	sm_print_text(printer, "  thread_name: ", thread_name);
	for (uint32_t i = 0; i < sample->depth; i++) {
		if (i == 1)
			sm_print_line(printer, "  callchain:");
		print_frame(writer, &sample->frames[i], i == 0);
	}
	return sm_printer_flush(printer, false);
}

/* Files, and symbols within a file, are numbered as they first appear. */
static struct sm_error *encode_frame(struct sm_report_writer *writer,
				     const struct sm_simpleperf_frame *frame,
				     Sm__Report__Frame *ret)
{
	struct sm_written_file *file = sm_table_put(&writer->files, &frame->file);
	struct sm_written_symbol *symbol =
		frame->symbol ? sm_table_put(&writer->symbols, &frame->symbol) : NULL;
	SM_TRY_ALLOC(file && (symbol || !frame->symbol));
	if (symbol && !symbol->id_plus_one) {
		SM_TRY_ALLOC(sm_vec_push(&file->shown, frame->symbol->shown) &&
			     sm_vec_push(&file->raw, frame->symbol->raw));
		symbol->id_plus_one = (uint32_t)file->raw.count;
	}
	sm__report__frame__init(ret);
	set(*ret, vaddr_in_file, frame->address);
	set(*ret, file_id, sm_table_id(&writer->files, file));
	set(*ret, symbol_id, symbol ? (int32_t)symbol->id_plus_one - 1 : -1);
	ret->has_execution_type = writer->show_execution_type;
	ret->execution_type = frame->execution;
	return NULL;
}

/* From the codes of Android's unwinder to those of the report. */
static uint32_t report_error(struct sm_unwinding_result result)
{
	static const uint8_t codes[] = { 0, 3, 4, 1, 5, 6, 7, 8 };

	if (result.error == 1 && result.address >= result.stack_end &&
	    result.address - result.stack_end <= STACK_REACH)
		return 2;
	return result.error < SM_COUNT_OF(codes) ? codes[result.error] : 1;
}

struct sm_error *sm_report_write_sample(struct sm_report_writer *writer,
					const struct sm_reported_sample *sample,
					const char *thread_name)
{
	writer->samples++;
	if (!writer->protobuf)
		return print_sample(writer, sample, thread_name);

	writer->frames.count = writer->pointers.count = 0;
	SM_TRY_ALLOC(sm_vec_extend(&writer->frames, sample->depth) &&
		     sm_vec_extend(&writer->pointers, sample->depth));
	for (uint32_t i = 0; i < sample->depth; i++)
		SM_TRY(encode_frame(writer, &sample->frames[i],
				    writer->pointers.items[i] = &writer->frames.items[i]));

	Sm__Report__UnwindingResult result = SM__REPORT__UNWINDING_RESULT__INIT;
	set(result, raw_error_code, (uint32_t)sample->unwinding_result.error);
	set(result, error_addr, sample->unwinding_result.address);
	set(result, error_code, report_error(sample->unwinding_result));

	Sm__Report__Sample message = SM__REPORT__SAMPLE__INIT;
	set(message, time, sample->time);
	set(message, thread_id, (int32_t)sample->tid);
	set(message, event_count, sample->period);
	set(message, event_type_id, sample->event);
	message.callchain = writer->pointers.items;
	message.n_callchain = sample->depth;
	message.unwinding_result = sample->has_unwinding_result ? &result : NULL;
	return write_message(writer, sample, &message);
}

struct sm_error *sm_report_write_switch(struct sm_report_writer *writer, bool on, uint64_t time,
					uint32_t tid)
{
	Sm__Report__ContextSwitch message = SM__REPORT__CONTEXT_SWITCH__INIT;
	set(message, switch_on, on);
	set(message, time, time);
	set(message, thread_id, tid);
	return write_message(writer, context_switch, &message);
}

struct sm_error *sm_report_write_totals(struct sm_report_writer *writer, uint64_t lost)
{
	Sm__Report__LostSituation totals = SM__REPORT__LOST_SITUATION__INIT;
	set(totals, sample_count, writer->samples);
	set(totals, lost_count, lost);
	SM_TRY(write_message(writer, lost, &totals));

	sm_for_each(file, &writer->files) {
		Sm__Report__File message = SM__REPORT__FILE__INIT;
		set(message, id, sm_table_id(&writer->files, file));
		message.path = (char *)file->key->shown_path;
		message.symbol = (char **)file->shown.items;
		message.mangled_symbol = (char **)file->raw.items;
		message.n_symbol = message.n_mangled_symbol = file->raw.count;
		SM_TRY(write_message(writer, file, &message));
	}
	return NULL;
}

struct sm_error *sm_report_write_thread(struct sm_report_writer *writer, uint32_t pid, uint32_t tid,
					const char *name)
{
	Sm__Report__Thread message = SM__REPORT__THREAD__INIT;
	set(message, thread_id, tid);
	set(message, process_id, pid);
	message.thread_name = (char *)name;
	return writer->protobuf ? write_message(writer, thread, &message) : NULL;
}

struct sm_error *sm_report_write_end(struct sm_report_writer *writer)
{
	const uint32_t no_size = 0;
	SM_TRY_ALLOC(!writer->protobuf ||
		     sm_vec_append(&writer->printer.buffer, &no_size, sizeof(no_size)));
	return sm_printer_flush(&writer->printer, true);
}
