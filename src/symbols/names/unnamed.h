#pragma once

#include "symbols/names/names.h"

#include <stackmill/common.h>

/* The answers lie in one array, whose order settles ties. */
struct sm_names_list {
	SM_VEC_FIELDS(const struct sm_names *);
};

/* Warns of the names that could not be found, in a few lines however many files there are. */
struct sm_error *sm_warn_of_unnamed(const struct sm_names_list *answers,
				    const struct sm_callbacks *callbacks);
