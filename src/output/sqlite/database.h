/* A profile as an SQLite database, with the tables of Perfetto's trace processor. */
#pragma once

#include "base/source.h"
#include <sqlite3.h>

enum { SM_SCHEMA_VERSION = 2, SM_APPLICATION_ID = 0x534d494c /* "SMIL" */ };

extern const char sm_database_schema[];

/* Gives a database in memory, to close whether or not this succeeds. */
struct sm_error *sm_database_load(struct sm_source *source, sqlite3 **ret);

static inline void sm_database_close_at(sqlite3 **database)
{
	sqlite3_close_v2(*database);
}

static inline void sm_statement_free_at(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

/* NULL unless `status` is a failure. */
struct sm_error *sm_database_check(sqlite3 *database, int status, enum sm_error_code code,
				   const char *file);
