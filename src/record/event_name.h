/* Names of events, as perf spells them. Both functions give a string to free, or NULL. */
#pragma once

#include "record/event.h"

/* For a recording that stores no names. */
char *sm_event_default_name(const struct sm_event *event);

/* Drops the kind of core: "cpu_atom/cycles/P" gives "cycles:P". Other names stay as they are. */
char *sm_event_family(const char *name);
