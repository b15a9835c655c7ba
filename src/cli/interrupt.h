/* Putting off Ctrl-C and its kin while a temporary file exists, until that has been removed. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* What is ignored stays so, as under nohup. */
void catch_unless_ignored(int number, struct sigaction action);

/* Binaries are mapped, so one that shrinks raises SIGBUS. This turns that into a failure. */
void watch_mapped_files(void);

/*
 * If standard input is a pipe, the first Ctrl-C or SIGTERM only ends that input, so that what a
 * recorder has sent is kept.
 */
void end_input_on_interrupt(void);

/* Does nothing for NULL, a pipe or a device: they have no such file, and can block for ever. */
void defer_interrupts(const char *output);
bool was_interrupted(void);

/* Dies of the signal that came meanwhile, if any, as the shell expects. */
void resume_interrupts(void);
