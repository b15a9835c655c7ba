/* A .dwp file: many .dwo files in one, with a hash table of their units. Versions 2 and 5. */
#pragma once

#include "symbols/dwarf/file.h"

/* Gives a file that borrows the sections, or their slices, that belong to one unit. */
bool sm_package_find(const struct sm_dwarf *package, uint64_t id, struct sm_dwarf *ret);
