/* The targets "dwarf", for an ELF file, and "index", for a file of the cache. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* NULL if the input is for neither. */
const char *lines_target_of(const uint8_t *data, size_t size);

void fuzz_lines(const uint8_t *data, size_t size);
