#include "pipeline/reading.h"
#include "record/ordered.h"

enum { RECORDS_PER_REPORT = 1 << 14 };

static void free_resolver_at(struct sm_resolver **resolver)
{
	sm_resolver_free(*resolver);
}

struct sm_error *sm_drive_ordered(struct sm_reading *reading)
{
	SM_GUARD(sm_ordered_free) struct sm_ordered ordered = { .scanner = &reading->scanner };
	SM_GUARD(sm_batch_free) struct sm_batch batch = { 0 };
	SM_GUARD(free_resolver_at) struct sm_resolver *resolver = sm_resolver_new(&reading->scene);
	SM_TRY_ALLOC(resolver);
	sm_scanner_drop_changes(&reading->scanner);

	for (uint64_t count = 1;; count++) {
		struct sm_record record;
		struct sm_instant when;
		SM_TRY(sm_ordered_next(&ordered, &when, &record));
		if (!record.data)
			return NULL;
		if (count % RECORDS_PER_REPORT == 0)
			SM_TRY(sm_scanner_report(&reading->scanner));
		sm_reading_retire(reading, when.time);
		if (sm_record_is_change(record.type)) {
			SM_TRY(sm_machine_apply(&reading->scene.machine, &record, when));
		} else if (record.type < SM_RECORD_FIRST_USER_TYPE) {
			SM_TRY(sm_machine_advance(&reading->scene.machine, when.time));
			SM_TRY(sm_reading_catch_up(reading));
			sm_batch_clear(&batch);
			SM_TRY(sm_resolve(resolver, &record, when, &batch));
			SM_TRY(sm_tally_add(&reading->tally, &batch));
		}
	}
}
