#include "input/live/reader.h"

#include "base/callbacks.h"
#include "input/live/description.h"
#include "input/live/hold.h"
#include "input/live/runtimes.h"
#include "input/live/survey.h"
#include "record/jitdump.h"
#include <inttypes.h>

struct live_reader {
	struct sm_record_reader reader;
	struct sm_session *session;
	bool keeps_jitdumps;
	uint64_t end; /* of the interval */
	bool has_paused, is_closing;
	uint64_t bytes;
	uint64_t lost_changes;
	struct sm_ids jvms;
};

static const struct sm_sampled_event *event_of(const struct sm_session *session, uint64_t id)
{
	const struct sm_tap *tap = sm_table_find(&session->taps.open, &id);
	return tap && tap->event != SM_TAP_OF_CHANGES ? &session->sampling.items[tap->event] : NULL;
}

static struct sm_error *admit_mapping(struct live_reader *self, uint8_t *data, bool *ret)
{
	struct sm_record record = sm_record_at(data);
	struct sm_mmap mmap;
	SM_TRY(sm_decode_mmap(&record, &mmap));
	*ret = self->keeps_jitdumps || !sm_is_jitdump_path(mmap.path.chars);
	if (self->session->may_ask_runtimes && sm_ends_with(mmap.path.chars, "/libjvm.so"))
		SM_TRY_ALLOC(sm_vec_push(&self->jvms, mmap.pid));
	return sm_mark_python_trampolines(&self->session->held, &mmap, data);
}

/* A loss of changes is no loss of samples. */
static bool admit_loss(struct live_reader *self, const struct sm_record *record)
{
	struct sm_cursor body = sm_record_body(record);
	bool of_samples = event_of(self->session, sm_cursor_u64(&body));
	*(of_samples ? &self->session->lost : &self->lost_changes) += sm_cursor_u64(&body);
	return of_samples && sm_stamp_of(record).time >= self->session->start;
}

/* Takes note of a record, and says whether it belongs in the recording. */
static struct sm_error *admit(struct live_reader *self, uint8_t *data, bool *ret)
{
	struct sm_session *session = self->session;
	struct sm_record record = sm_record_at(data);
	struct sm_trailer stamp = sm_stamp_of(&record);
	bool is_twin, is_sample = record.type == SM_RECORD_SAMPLE;
	SM_TRY(sm_is_twin(&session->twins, &session->taps, &record, &is_twin));
	*ret = !is_twin && !(is_sample && stamp.time < session->start);
	if (record.type == SM_RECORD_LOST)
		*ret = admit_loss(self, &record);
	if (*ret && record.type == SM_RECORD_MMAP2)
		SM_TRY(admit_mapping(self, data, ret));
	if (!*ret || !session->needs_census)
		return NULL;
	const struct sm_sampled_event *event = is_sample ? event_of(session, stamp.id) : NULL;
	return sm_census_note(&session->census, &record, event && event->attr.context_switch);
}

static struct sm_error *close_interval(struct live_reader *self)
{
	struct sm_session *session = self->session;
	struct sm_merge *merge = &session->merge;
	session->is_done = merge->is_complete && merge->horizon <= self->end;
	session->position = SM_MIN(self->end, merge->horizon);
	self->is_closing = true;
	SM_TRY(sm_census_tell_end(&session->census, session->position, &session->script));

	/* The kernel tells of a loss with the next record, and after the last there is none. */
	uint64_t lost = merge->dropped;
	merge->dropped = 0;
	if (session->is_done && merge->lost_in_all > session->lost)
		lost += merge->lost_in_all - session->lost;
	if (lost)
		SM_TRY(sm_script_add_loss(&session->script, lost, (struct sm_trailer){ 0 }));
	sm_for_each(pid, &self->jvms)
		SM_TRY(sm_ask_jvm_for_perf_map(&session->held, *pid));
	if (!self->lost_changes)
		return NULL;
	return sm_warn(
		session->callbacks,
		"%" PRIu64
		" records of threads and mappings were lost, so some frames may be unnamed or misnamed",
		self->lost_changes);
}

/* Gives NULL if all that is certain has been given. */
static struct sm_error *next_admitted(struct live_reader *self, const uint8_t **ret)
{
	struct sm_merge *merge = &self->session->merge;
	bool takes_all = merge->is_complete && merge->horizon <= self->end;
	uint64_t limit = takes_all ? UINT64_MAX : SM_MIN(merge->horizon, self->end);
	for (bool admitted = false; !admitted;) {
		uint8_t *data = sm_script_next(&self->session->script);
		*ret = data = data ? data : sm_merge_next(merge, limit);
		if (!data)
			break;
		SM_TRY(admit(self, data, &admitted));
	}
	return NULL;
}

static struct sm_error *next_data(struct live_reader *self, const uint8_t **ret)
{
	static const struct perf_event_header pause = { SM_RECORD_FINISHED_ROUND, 0,
							sizeof(pause) };

	struct sm_merge *merge = &self->session->merge;
	while (!self->is_closing) {
		SM_TRY(next_admitted(self, ret));
		if (*ret)
			return NULL;
		if (merge->is_complete || merge->horizon >= self->end) {
			SM_TRY(close_interval(self));
			break;
		}
		/* Before each wait, the pipeline gets its turn. */
		self->has_paused = !self->has_paused;
		if (self->has_paused) {
			*ret = (const uint8_t *)&pause;
			return NULL;
		}
		SM_TRY(sm_merge_advance(merge));
	}
	*ret = sm_script_next(&self->session->script);
	return NULL;
}

static struct sm_error *next(struct sm_record_reader *reader, struct sm_source **home,
			     struct sm_record *ret)
{
	struct live_reader *self = (struct live_reader *)reader;
	const uint8_t *data;
	SM_TRY(next_data(self, &data));
	*home = NULL;
	*ret = data ? sm_record_at(data) : (struct sm_record){ 0 };
	self->bytes += ret->size;
	return NULL;
}

static void progress(const struct sm_record_reader *reader, uint64_t *done, uint64_t *total)
{
	*done = ((const struct live_reader *)reader)->bytes;
	*total = 0;
}

static void close_reader(struct sm_record_reader *reader)
{
	struct live_reader *self = (struct live_reader *)reader;
	sm_recording_free(&reader->recording);
	sm_vec_free(&self->jvms);
	free(self);
}

/* The interval that reaches the deadline also takes the moment that stopping needs. */
static uint64_t end_of_interval(const struct sm_session *session)
{
	uint64_t end = sm_saturating_add(session->position, session->interval);
	return session->interval && end < session->deadline ? end : UINT64_MAX;
}

struct sm_error *sm_live_open(struct sm_session *session, bool keeps_jitdumps,
			      struct sm_record_reader **ret)
{
	struct live_reader *self = malloc(sizeof(*self));
	SM_TRY_ALLOC(self);
	*self = (struct live_reader){ { .next = next, progress, close_reader },
				      session,
				      keeps_jitdumps,
				      end_of_interval(session) };
	SM_GUARD(sm_record_reader_close_at) struct sm_record_reader *reader = &self->reader;
	SM_TRY(sm_session_describe(session, &reader->recording));
	if (session->position != session->start)
		SM_TRY(sm_release_unmapped_files(&session->held, &session->census,
						 session->position));
	if (session->sampling.sees_kernel)
		SM_TRY(sm_survey_kernel(&session->script));
	SM_TRY(sm_census_tell_start(&session->census, session->position, &session->script));
	*ret = sm_take(reader);
	return NULL;
}
