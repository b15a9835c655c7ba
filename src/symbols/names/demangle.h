/* C++ and Rust names as people write them. */
#pragma once

#include "base/error.h"

/* Gives a string to free, or NULL if the symbol is to be shown as it is. */
struct sm_error *sm_demangle(const char *symbol, bool with_parameters, char **ret);
