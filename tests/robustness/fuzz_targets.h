/*
 * libFuzzer's entry points. FUZZ_TARGET chooses the parser; without it any input is taken.
 *
 * Files that only matter beside a recording follow one in the input, after a line that names them.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
