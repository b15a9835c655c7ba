/* Locations at the addresses that a binary's own tables use, on their way to being named. */
#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/lookup.h"
#include "symbols/names/names.h"

/* Names the lookups, by the binary's DWARF if that was looked for, and else by their symbols. */
struct sm_error *sm_name_lookups(const struct sm_binary *binary, const struct sm_search *search,
				 struct sm_lookups *lookups, struct sm_names *names);
