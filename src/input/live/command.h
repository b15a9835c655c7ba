/* Launching a command in two steps, so that its events are open before its first instruction. */
#pragma once

#include "base/error.h"
#include <sys/types.h>

/* Starts as { .line = -1 }. */
struct sm_command {
	const char *name;
	pid_t pid;
	int line; /* to the child, until it has been released */
};

/* Forks a child that waits. */
struct sm_error *sm_command_prepare(const char *const *words, char *const *environment,
				    bool stdout_to_stderr, struct sm_command *ret);

/* Lets it exec, and fails if it cannot. */
struct sm_error *sm_command_release(struct sm_command *command);

/* Ends and reaps a child that never became the command. Any other is left alone. */
void sm_command_abandon(struct sm_command *command);
