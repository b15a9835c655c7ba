/* Naming a recording once, with a bundle that gathers whatever the searches find. */
#include "base/callbacks.h"
#include "base/options.h"
#include "input/archive/reader.h"
#include "input/perf/reader.h"
#include "output/archive/writer.h"
#include "pipeline/intake/intake.h"
#include <stackmill/archive.h>

/* Without filters, and without the cache, which would spare the search for .dwo files. */
static struct sm_error *set_up(const struct sm_archive_opts *given, struct sm_setup *ret)
{
	struct sm_archive_opts opts;
	struct sm_convert_opts all;
	SM_TRY(sm_copy_options("sm_archive_opts", given, sizeof(opts), &opts));
	SM_TRY(sm_copy_options("sm_convert_opts", opts.reading, sizeof(all), &all));
	return sm_setup_init(&(struct sm_convert_opts){ .size = sizeof(all),
							.callbacks = all.callbacks,
							.threads = all.threads,
							.symbols = all.symbols,
							.symdirs = all.symdirs,
							.symfs = all.symfs,
							.kallsyms = all.kallsyms,
							.vmlinux = all.vmlinux,
							.build_ids = all.build_ids,
							.merge_threads = true,
							.strict = all.strict },
			     ret);
}

static struct sm_error *refuse_unfit(const struct sm_source *source)
{
	const struct sm_input_format *format;
	SM_TRY(sm_find_input_format(source, &format));
	if (!format->open_records)
		return sm_error_mismatch(
			source->name,
			"it is %s, and only a recording can be archived; `stackmill convert` makes a profile that needs no other file",
			format->kind);
	return sm_archive_recognizes(source)
		       ? sm_error_mismatch(source->name, "it is an archive already")
		       : NULL;
}

static struct sm_error *gather_side_files(const struct sm_rereadable *recording,
					  const struct sm_setup *setup, struct sm_bundle *bundle)
{
	SM_GUARD(sm_draft_free) struct sm_draft draft = { 0 };
	SM_GUARD(sm_opened_close) struct sm_opened opened = { 0 };
	SM_TRY(sm_draft_init(setup, &draft));
	SM_TRY(sm_rereadable_open(recording, &setup->callbacks, &opened.reader));
	opened.reader->recording.bundle = sm_bundle_hold(bundle);
	sm_for_each(event, &opened.reader->recording.events)
		draft.opts.data_addresses |= event->fields & SM_SAMPLE_ADDR;
	SM_TRY(sm_take_in(&draft, &opened, SM_DRIVER_BEST));
	return sm_draft_name(&draft);
}

/* `ret` knows which of the folder's files are missing. */
static struct sm_error *gather_folder(const char *folder, const struct sm_callbacks *callbacks,
				      struct sm_gatherer *gatherer, struct sm_record_reader **ret)
{
	static const struct sm_callbacks silence = { sizeof(silence) }; /* all was said before */

	SM_TRY(sm_perf_open_folder(folder, &silence, ret));
	struct sm_source *file;
	for (size_t i = 0; (file = sm_perf_file(*ret, i)); i++)
		SM_TRY(sm_gather_recording(gatherer, file, callbacks));
	return NULL;
}

static struct sm_archive_counts count(const struct sm_gatherer *gathered, uint64_t bytes)
{
	struct sm_archive_counts counts = { sizeof(counts), gathered->files.count, .bytes = bytes };
	sm_for_each(file, &gathered->recording)
		counts.unpacked_bytes += file->size;
	sm_for_each(file, &gathered->files)
		counts.unpacked_bytes += file->size;
	return counts;
}

struct sm_error *sm_archive(const struct sm_input *input, const char *path, int fd,
			    const struct sm_archive_opts *opts, struct sm_archive_counts *ret)
{
	SM_GUARD(sm_setup_free) struct sm_setup setup = { 0 };
	SM_GUARD(sm_rereadable_free) struct sm_rereadable recording = { 0 };
	SM_GUARD(sm_gatherer_release_at) struct sm_gatherer *gatherer = NULL;
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *folder = NULL;
	SM_GUARD(sm_sink_close) struct sm_sink sink = { .fd = -1 };
	SM_TRY(sm_check_result("sm_archive_counts", ret));
	SM_TRY(set_up(opts, &setup));
	SM_TRY(sm_rereadable_init(input, &recording));
	if (recording.source)
		SM_TRY(refuse_unfit(recording.source));
	SM_TRY(sm_sink_open(path, fd, &sink));

	SM_TRY(sm_gatherer_new(setup.opts.threads, &gatherer));
	SM_TRY(gather_side_files(&recording, &setup, &gatherer->bundle));
	SM_TRY(recording.source
		       ? sm_gather_recording(gatherer, recording.source, &setup.callbacks)
		       : gather_folder(recording.folder, &setup.callbacks, gatherer, &folder));

	uint64_t bytes;
	struct sm_archive_notes notes = { setup.opts.build_ids,
					  folder ? folder->recording.damage.cut.cause : NULL };
	SM_TRY(sm_write_archive(gatherer, notes, &sink, &bytes));
	SM_TRY(sm_progress(&setup.callbacks, SM_STAGE_WRITING, 1, 1));
	SM_TRY(sm_sink_commit(&sink));
	struct sm_archive_counts counts = count(gatherer, bytes);
	sm_give_result(&counts, sizeof(counts), ret);
	return NULL;
}
