/* Mending the cache of debuginfod's client library. */
#pragma once

/*
 * elfutils 0.188 takes a request that was stopped for a file that no server has, and notes that as
 * an empty file, which then hides the real one for ten minutes.
 */
void sm_debuginfod_forget_miss(const char *build_id, const char *file);
