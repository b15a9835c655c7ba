#include "input/live/description.h"

#include "process/path.h"
#include "record/description.h"
#include "record/features.h"
#include <sys/utsname.h>
#include <unistd.h>

/* The events that report changes take no samples, so the first event speaks for them. */
static struct sm_error *add_events(const struct sm_session *session, struct sm_recording *recording)
{
	sm_for_each(event, &session->sampling) {
		struct perf_event_attr attr = event->attr;
		if (!recording->events.count)
			attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = 1;
		SM_TRY(sm_recording_add_event(
			recording, (struct sm_cursor){ (const uint8_t *)&attr, .len = attr.size },
			(struct sm_cursor){ 0 }, recording->name, SM_NO_OFFSET));
		sm_vec_last(&recording->events)->name = event->name;
	}
	sm_for_each(tap, &session->taps.open)
		SM_TRY(sm_events_add_id(&recording->events,
					tap->event == SM_TAP_OF_CHANGES ? 0 : tap->event,
					tap->key));
	return NULL;
}

static struct sm_error *add_feature(struct sm_recording *recording, enum sm_feature feature,
				    const void *content, size_t size)
{
	const uint8_t *copy = sm_arena_copy(&recording->arena, content, size);
	SM_TRY_ALLOC(copy);
	return sm_recording_add_feature(recording, feature, copy, size,
					&(struct sm_callbacks){ 0 });
}

static struct sm_error *add_text(struct sm_recording *recording, enum sm_feature feature,
				 const char *text)
{
	SM_GUARD(sm_packer_free) struct sm_packer packer = { 0 };
	sm_encode_string(&packer, text);
	SM_TRY(sm_packer_check(&packer));
	return add_feature(recording, feature, packer.bytes.items, packer.bytes.count);
}

static struct sm_error *add_kernel_build_id(struct sm_recording *recording)
{
	char hex[2 * SM_BUILD_ID_SIZE + 1] = "";
	struct sm_build_id_entry entry = { SM_KERNEL_NAME, .kernel = true };
	SM_TRY(sm_read_notes_build_id("/sys/kernel/notes", hex));
	SM_TRY_ALLOC(!sm_build_id_parse(hex, &entry.id) ||
		     sm_vec_push(&recording->build_ids, entry));
	return NULL;
}

struct sm_error *sm_session_describe(const struct sm_session *session, struct sm_recording *ret)
{
	struct utsname host;
	uname(&host);
	struct {
		uint32_t version, clock;
		uint64_t wall, recorded;
	} clocks = { 1, CLOCK_MONOTONIC, sm_now(CLOCK_REALTIME), sm_now(CLOCK_MONOTONIC) };
	uint32_t cpus[] = { (uint32_t)sysconf(_SC_NPROCESSORS_CONF),
			    (uint32_t)session->rings.count };
	const struct sm_bytes *command = &session->command_line.bytes;

	ret->name = SM_LIVE_NAME;
	ret->is_live = true;
	/* A file that is not held, and was written after this, may not be the one that ran. */
	ret->modified = (int64_t)((clocks.wall - (clocks.recorded - session->start)) / SM_SECOND);
	SM_TRY(add_events(session, ret));
	SM_TRY(add_text(ret, SM_FEATURE_HOSTNAME, host.nodename));
	SM_TRY(add_text(ret, SM_FEATURE_OSRELEASE, host.release));
	SM_TRY(add_text(ret, SM_FEATURE_ARCH, host.machine));
	SM_TRY(add_feature(ret, SM_FEATURE_NRCPUS, cpus, sizeof(cpus)));
	SM_TRY(add_feature(ret, SM_FEATURE_CLOCK_DATA, &clocks, sizeof(clocks)));
	if (command->count)
		SM_TRY(add_feature(ret, SM_FEATURE_CMDLINE, command->items, command->count));
	return add_kernel_build_id(ret);
}
