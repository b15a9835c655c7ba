#include "output/sqlite/writer.h"

#include "output/sqlite/rows.h"

struct sm_error *sm_write_sqlite(const struct sm_profile *profile, const struct sm_value_view *view,
				 const struct sm_write_opts *opts, struct sm_sink *sink)
{
	SM_GUARD(sm_database_close_at) sqlite3 *database = NULL;
	sqlite3_int64 size;
	(void)view;
	SM_TRY(sm_database_build(profile, opts->callbacks, &database));
	uint8_t *bytes = sqlite3_serialize(database, "main", &size, 0);
	if (!bytes && size > INT32_MAX / 2)
		return sm_error_mismatch(
			sink->name,
			"the database would pass the limit of 2 GiB; choose fewer samples, as with --time");
	SM_TRY_ALLOC(bytes);
	struct sm_error *err = sm_sink_write(sink, bytes, (size_t)size);
	sqlite3_free(bytes);
	return err;
}
