#include "input/live/command.h"

#include "input/live/system.h"
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_RUN = 127 };

static ssize_t receive(int line, void *buffer, size_t size)
{
	return TEMP_FAILURE_RETRY(read(line, buffer, size));
}

/* The parent may have threads, so nothing here takes a lock. */
_Noreturn static void become(const char *const *words, char *const *environment,
			     bool stdout_to_stderr, int line)
{
	char go;
	if (receive(line, &go, 1) == 1) {
		if (stdout_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		execvpe(words[0], (char *const *)words, environment);
		send(line, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(NOT_RUN);
}

struct sm_error *sm_command_prepare(const char *const *words, char *const *environment,
				    bool stdout_to_stderr, struct sm_command *ret)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return sm_error_system(words[0], "run");
	SM_GUARD(sm_close_at) int theirs = ends[1];
	*ret = (struct sm_command){ words[0], fork(), ends[0] };
	if (ret->pid == 0) {
		close(ret->line);
		become(words, environment, stdout_to_stderr, theirs);
	}
	return ret->pid > 0 ? NULL : sm_error_system(words[0], "run");
}

struct sm_error *sm_command_release(struct sm_command *command)
{
	int reason;
	if (send(command->line, "", 1, MSG_NOSIGNAL) != 1)
		return sm_error_system(command->name, "run");
	/* A successful exec closes the line. */
	if (receive(command->line, &reason, sizeof(reason)) == sizeof(reason)) {
		errno = reason;
		return sm_error_system(command->name, "run");
	}
	sm_close_at(&command->line);
	return NULL;
}

void sm_command_abandon(struct sm_command *command)
{
	if (command->line >= 0 && command->pid > 0) {
		kill(command->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(command->pid, NULL, 0));
	}
	sm_close_at(&command->line);
}
