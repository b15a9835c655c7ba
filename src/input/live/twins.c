#include "input/live/twins.h"

void sm_twins_free(struct sm_twins *twins)
{
	sm_table_free(&twins->heard);
}

static void forget(struct sm_twins *twins, struct sm_heard_key key)
{
	struct sm_heard_tap *heard = sm_table_find(&twins->heard, &key);
	if (heard && heard->id) {
		heard->id = 0;
		twins->exited++;
	}
}

/* The next thread to get this tid may inherit other events. */
static void forget_thread(struct sm_twins *twins, const struct sm_taps *taps, uint32_t tid)
{
	sm_for_each(rings, taps->rings) {
		forget(twins, (struct sm_heard_key){ tid, rings->cpu, SM_TAP_OF_CHANGES });
		for (uint32_t event = 0; event < taps->sampling->count; event++)
			forget(twins, (struct sm_heard_key){ tid, rings->cpu, event });
	}
	if (twins->exited > twins->heard.count / 2) {
		sm_table_retain(heard, &twins->heard, heard->id);
		twins->exited = 0;
	}
}

struct sm_error *sm_is_twin(struct sm_twins *twins, const struct sm_taps *taps,
			    const struct sm_record *record, bool *ret)
{
	*ret = false;
	if (!taps->may_overlap || record->type == SM_RECORD_LOST)
		return NULL;
	struct sm_trailer stamp = sm_stamp_of(record);
	const struct sm_tap *tap = sm_table_find(&taps->open, &stamp.id);
	if (!tap)
		return NULL;
	if (record->type == SM_RECORD_EXIT) { /* which does no harm twice */
		forget_thread(twins, taps, stamp.tid);
		return NULL;
	}
	struct sm_heard_key key = { stamp.tid, stamp.cpu, tap->event };
	struct sm_heard_tap *heard = sm_table_put(&twins->heard, &key);
	SM_TRY_ALLOC(heard);
	if (!heard->id)
		heard->id = stamp.id;
	*ret = heard->id != stamp.id;
	return NULL;
}
