#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/names.h"

/* Names locations that all belong to `binary`, and closes it. */
struct sm_error *sm_name_from_binary(struct sm_binary *binary, const struct sm_search *search,
				     struct sm_names *names);
