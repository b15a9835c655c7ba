/* Names of events, as perf spells them. Each function gives a string to free. */
#pragma once

#include "record/event.h"

/* For a recording that stores no names. */
struct sm_error *sm_event_default_name(const struct sm_event *event, char **ret);

/* By the lines of `type_info`, which may be NULL, or else from the usual events; else NULL. */
struct sm_error *sm_event_simpleperf_name(const struct sm_event *event, const char *type_info,
					  char **ret);

/* Drops the kind of core: "cpu_atom/cycles/P" gives "cycles:P". Other names stay as they are. */
char *sm_event_family(const char *name);
