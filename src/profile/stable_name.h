/* What stays of a function's name from one build, or one run, to the next. */
#pragma once

/*
 * The name without positions, JIT tiers, serial numbers, hashes and clone suffixes: both
 * "JS:~fib /a/n.js:1:13" and "JS:*fib /b/n.js:2:13" give "JS:fib n.js". Functions that differ only
 * in those become one. The result is fit to show, and is to be freed; NULL without memory.
 */
char *sm_stable_name(const char *name);
