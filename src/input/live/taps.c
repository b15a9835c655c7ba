#include "input/live/taps.h"

#include "input/live/refusal.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A process that never stops starting threads has them all inherit long before this. */
enum { MOST_LISTINGS = 16 };

void sm_taps_free(struct sm_taps *taps)
{
	sm_for_each(tap, &taps->open)
		close(tap->fd);
	sm_table_free(&taps->open);
}

/* Takes `fd` over, and sets it to -1, unless that fails or the thread has ended meanwhile. */
static struct sm_error *keep_tap(struct sm_taps *taps, int *fd, uint32_t event,
				 const struct sm_ring *ring)
{
	uint64_t id;
	if (ioctl(*fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) || ioctl(*fd, PERF_EVENT_IOC_ID, &id))
		return errno == ESRCH || errno == ENODEV
			       ? NULL
			       : sm_error_system("perf_event_open", "give an event its buffer");
	struct sm_tap *tap = sm_table_put(&taps->open, &id);
	SM_TRY_ALLOC(tap);
	*tap = (struct sm_tap){ id, *fd, event };
	*fd = -1;
	return NULL;
}

static struct sm_error *open_tap(struct sm_taps *taps, uint32_t event, int tid,
				 const struct sm_cpu_rings *rings)
{
	bool samples = event != SM_TAP_OF_CHANGES;
	const struct sm_sampled_event *kind = &taps->sampling->items[samples ? event : 0];
	const struct perf_event_attr *attr = samples ? &kind->attr : &taps->sampling->changes;
	SM_GUARD(sm_close_at) int fd = sm_open_event(attr, tid, rings->cpu);
	if (fd < 0)
		return errno == ESRCH ? NULL : sm_refusal(kind->name, attr, tid);
	return keep_tap(taps, &fd, event, samples ? &rings->samples : &rings->changes);
}

struct sm_error *sm_taps_add(struct sm_taps *taps, int tid)
{
	sm_for_each(rings, taps->rings)
		SM_TRY(open_tap(taps, SM_TAP_OF_CHANGES, tid, rings));
	sm_for_each(rings, taps->rings)
		for (uint32_t event = 0; event < taps->sampling->count; event++)
			SM_TRY(open_tap(taps, event, tid, rings));
	return NULL;
}

struct tapped_threads {
	SM_TABLE(struct { uint32_t key; }) tids;
};

static void free_tapped(struct tapped_threads *tapped)
{
	sm_table_free(&tapped->tids);
}

/*
 * Nothing tells whether a new thread started before or after its parent was tapped. So it is tapped
 * either way, until a listing has no new ones, and twins.h drops what comes twice.
 */
struct sm_error *sm_taps_attach(struct sm_taps *taps, uint32_t pid)
{
	SM_GUARD(free_tapped) struct tapped_threads tapped = { 0 };
	SM_AUTO_VEC struct sm_ids listed = { 0 };
	char folder[sizeof("/proc/4294967295/task")];
	snprintf(folder, sizeof(folder), "/proc/%" PRIu32 "/task", pid);
	/* It may be a child of an earlier one, born since that was tapped. */
	taps->may_overlap |= taps->open.count != 0;

	for (int listing = 0; listing < MOST_LISTINGS; listing++) {
		size_t known = tapped.tids.count;
		SM_TRY(sm_list_tasks(folder, &listed));
		sm_for_each(tid, &listed) {
			if (sm_table_find(&tapped.tids, tid))
				continue;
			SM_TRY_ALLOC(sm_table_put(&tapped.tids, tid));
			SM_TRY(sm_taps_add(taps, (int)*tid));
			taps->may_overlap |= listing > 0;
		}
		if (tapped.tids.count == known)
			break;
	}
	return NULL;
}

uint64_t sm_taps_disable(const struct sm_taps *taps)
{
	uint64_t lost = 0;
	sm_for_each(tap, &taps->open) {
		struct {
			uint64_t value, lost;
		} counts;
		ioctl(tap->fd, PERF_EVENT_IOC_DISABLE, 0);
		if (tap->event != SM_TAP_OF_CHANGES &&
		    read(tap->fd, &counts, sizeof(counts)) == sizeof(counts))
			lost += counts.lost;
	}
	return lost;
}
