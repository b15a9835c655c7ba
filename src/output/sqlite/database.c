/* SQLite only ever sees memory. Its bytes go to files and come from them through our own checks. */
#include "output/sqlite/database.h"

#include "base/cursor.h"

enum { AT_WRITE_VERSION = 18, AT_USER_VERSION = 60, AT_APPLICATION_ID = 68, HEADER_SIZE = 100 };

struct sm_error *sm_database_check(sqlite3 *database, int status, enum sm_error_code code,
				   const char *file)
{
	if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return NULL;
	return status == SQLITE_NOMEM ? sm_error_no_memory()
				      : sm_error_new(code, file, SM_NO_OFFSET, "SQL: %s",
						     sqlite3_errmsg(database));
}

struct sm_error *sm_database_load(struct sm_source *source, sqlite3 **ret)
{
	if (source->head_size < HEADER_SIZE ||
	    sm_load_u32(source->head + AT_APPLICATION_ID, !SM_HOST_IS_BIG_ENDIAN) !=
		    SM_APPLICATION_ID)
		return sm_error_bad_data(source->name, AT_APPLICATION_ID,
					 "it is a database, but not one that stackmill made");
	uint32_t version = sm_load_u32(source->head + AT_USER_VERSION, !SM_HOST_IS_BIG_ENDIAN);
	if (version > SM_SCHEMA_VERSION)
		return sm_error_bad_data(
			source->name, AT_USER_VERSION,
			"its schema has version %u, and this stackmill knows up to %d", version,
			SM_SCHEMA_VERSION);
	SM_TRY(sm_source_spool(source));
	int status =
		sqlite3_open_v2(":memory:", ret, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
	SM_TRY(sm_database_check(*ret, status, SM_ERROR_SYSTEM, NULL));

	uint8_t *bytes = sqlite3_malloc64(source->size);
	size_t got;
	SM_TRY_ALLOC(bytes);
	struct sm_error *err = sm_source_read(source, 0, bytes, source->size, &got);
	if (err) {
		sqlite3_free(bytes);
		return err;
	}
	bytes[AT_WRITE_VERSION] = bytes[AT_WRITE_VERSION + 1] =
		1; /* memory has no write-ahead log */
	status =
		sqlite3_deserialize(*ret, "main", bytes, (int64_t)got, (int64_t)got,
				    SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
	return sm_database_check(*ret, status, SM_ERROR_BAD_DATA, source->name);
}
