#include "pipeline/intake/archived.h"

#include "input/archive/reader.h"
#include "input/perf/reader.h"
#include "pipeline/intake/inputs.h"

static struct sm_error *open_content(struct sm_opened_archive *archive,
				     const struct sm_callbacks *callbacks,
				     struct sm_record_reader **ret)
{
	struct sm_source **files = archive->recording.items;
	if (archive->recording.count > 1)
		return sm_perf_open_files(files, archive->recording.count, callbacks, ret);
	const struct sm_input_format *format;
	SM_TRY(sm_find_input_format(*files, &format));
	if (!format->open_records || sm_archive_recognizes(*files))
		return sm_error_bad_data((*files)->name, SM_NO_OFFSET,
					 "what this archive holds is not a recording");
	return format->open_records(sm_take(*files), callbacks, ret);
}

struct sm_error *sm_open_archived(struct sm_source *source, const struct sm_callbacks *callbacks,
				  struct sm_record_reader **ret)
{
	SM_GUARD(sm_source_close_at) struct sm_source *owned = source;
	SM_GUARD(sm_archive_free) struct sm_opened_archive archive = { 0 };
	SM_TRY(sm_archive_open(owned, callbacks, &archive));
	SM_TRY(open_content(&archive, callbacks, ret));
	struct sm_recording *recording = &(*ret)->recording;
	if (archive.lack)
		sm_note_cut(&recording->damage,
			    (struct sm_cut){ recording->name, archive.lack, SM_NO_OFFSET });
	recording->bundle = sm_take(archive.bundle);
	return NULL;
}
