/* Filling a database's tables from a sealed profile. */
#pragma once

#include "output/sqlite/database.h"
#include "profile/profile.h"

/* Gives a database in memory, to close whether or not this succeeds. */
struct sm_error *sm_database_build(const struct sm_profile *profile,
				   const struct sm_callbacks *callbacks, sqlite3 **ret);
