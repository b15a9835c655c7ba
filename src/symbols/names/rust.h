/* Rust's names, in both of its schemes. */
#pragma once

/* A string to free; or NULL if the symbol is not Rust's, or memory ran out. */
char *sm_demangle_rust(const char *symbol);
