#include "cli/record_signals.h"

#include "cli/cli.h"
#include "cli/interrupt.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* A command that is told to end gets this long, to write its perf map and to be seen doing so. */
enum { GRACE_SECONDS = 1 };
enum { SIGNALS_TO_GIVE_UP = 3, KILLED = 128 };

static struct sm_recorder *_Atomic target;
static atomic_int command, received, signal_count;

static void stop_recording(int number)
{
	int saved = errno;
	struct sm_recorder *recorder = target;
	(void)number;
	if (recorder)
		sm_recorder_stop(recorder);
	errno = saved;
}

static void pass_on(int number, bool is_repeated, bool command_has_it)
{
	if (command && !command_has_it)
		kill(command, number);
	if (command && !is_repeated)
		alarm(GRACE_SECONDS);
	else
		stop_recording(number);
}

/* The terminal sends its signals to the command too. */
static void on_stop_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;
	(void)context;
	received = number;
	pass_on(number, ++signal_count > 1, info->si_code == SI_KERNEL);
	if (target && signal_count >= SIGNALS_TO_GIVE_UP) { /* as on a slow download of symbols */
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = saved;
}

/* Ctrl-\ is the command's to answer: a JVM lists its threads, and goes on. */
static void on_quit(int number)
{
	if (!command)
		stop_recording(number);
}

static void do_nothing(int number)
{
	(void)number;
}

void catch_stop_signals(void)
{
	const struct sigaction stop = { .sa_sigaction = on_stop_signal, .sa_flags = SA_SIGINFO };
	catch_unless_ignored(SIGINT, stop);
	catch_unless_ignored(SIGTERM, stop);
	catch_unless_ignored(SIGHUP, stop);
	catch_unless_ignored(SIGQUIT, (struct sigaction){ .sa_handler = on_quit });
	sigaction(SIGALRM,
		  &(struct sigaction){ .sa_handler = stop_recording, .sa_flags = SA_RESTART },
		  NULL);
	signal(SIGXFSZ, do_nothing); /* main() ignores it, which the command must not inherit */
	signal(SIGCHLD, SIG_DFL);    /* else there is no status to wait for */
}

void direct_stop_signals(struct sm_recorder *recorder)
{
	target = recorder;
	if (!recorder)
		return;
	command = (int)sm_recorder_pid(recorder);
	if (received) /* while it was starting */
		pass_on(received, false, false);
}

int wait_for_command(uint32_t pid, bool ends_it)
{
	siginfo_t end = { 0 };
	waitid(P_PID, pid, &end, WEXITED | WNOHANG | WNOWAIT);
	bool is_ended_by_us = ends_it && !end.si_pid && !received;
	if (is_ended_by_us)
		kill((pid_t)pid, SIGTERM);
	/* It is left unreaped until no handler can signal its pid. */
	if (TEMP_FAILURE_RETRY(waitid(P_PID, pid, &end, WEXITED | WNOWAIT)))
		return EXIT_FAILED;
	command = 0;
	waitpid((pid_t)pid, NULL, 0);

	int status = end.si_code == CLD_EXITED ? end.si_status : KILLED + end.si_status;
	if (is_ended_by_us && status == KILLED + SIGTERM)
		return EXIT_DONE;
	/* A shell leaves its loop only if its child dies of Ctrl-C. */
	if (end.si_code == CLD_KILLED && end.si_status == SIGINT && received == SIGINT) {
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	return status;
}
