/* The flags that say where sources are, for every command that shows them. */
#pragma once

#include "cli/request.h"

/* Its target is a struct sm_source_opts. */
extern const struct flag source_flags[];
#define SOURCE_HELP                                                                   \
	"  --source-dir DIR       a folder to look for sources in; may be repeated\n" \
	"  --source-map FROM=TO   what was compiled in FROM is now in TO; may be repeated\n"

void free_source_flags(struct sm_source_opts *sources);
