/*
 * The length of x86 instructions with a VEX or EVEX prefix. Capstone knows only some of them, and
 * one wrong step would turn all that follows into instructions that are not there.
 */
#pragma once

#include "base/util.h"

/* 0 for any other instruction. It may be more than `size`. */
size_t sm_x86_vector_length(const uint8_t *bytes, size_t size, bool is_64_bit);
