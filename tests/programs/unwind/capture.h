/*
 * Lets a program take samples of itself, at exact instructions and without perf. It writes the
 * files "snapshots" and "maps", which tests/cli/support/snapshots.py reads.
 */
#pragma once

/* From now on a bad memory access takes a snapshot and ends the program. */
void capture_start(void);

/* x86 only: takes a snapshot at every instruction, until capture_finish(). */
void capture_steps(void);

/* Ends the program. */
_Noreturn void capture_finish(void);
