#include "cli/interrupt.h"

#include "cli/cli.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
enum { SIGNAL_COUNT = sizeof(signals) / sizeof(signals[0]) };

/* A recorder that got the same Ctrl-C writes what it has left, and closes the pipe within this. */
enum { FLUSH_SECONDS = 2 };

static struct sigaction before[SIGNAL_COUNT];
static atomic_int caught;
static atomic_bool is_deferring;
static size_t page_size;
static atomic_bool can_end_input;
static pthread_t reading_thread;

static void tell(const char *message)
{
	ssize_t written = write(STDERR_FILENO, message, strlen(message));
	(void)written;
}

/* The read that this interrupts starts again, and finds an empty file. */
static void cut_input(int number)
{
	int saved = errno, nothing;
	if (!pthread_equal(pthread_self(), reading_thread)) {
		pthread_kill(reading_thread, number);
	} else if ((nothing = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0) {
		dup2(nothing, STDIN_FILENO);
		close(nothing);
	}
	errno = saved;
}

static void note_signal(int number)
{
	int saved = errno;
	if ((number == SIGINT || number == SIGTERM) && atomic_exchange(&can_end_input, false)) {
		tell("stackmill: finishing with the input so far; interrupt again to give up\n");
		alarm(FLUSH_SECONDS);
	} else if (is_deferring) {
		caught = number;
	} else {
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = saved;
}

void catch_unless_ignored(int number, struct sigaction action)
{
	struct sigaction old;
	action.sa_flags |= SA_RESTART;
	if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

void end_input_on_interrupt(void)
{
	struct stat status;
	if (fstat(STDIN_FILENO, &status) || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return;
	can_end_input = true;
	reading_thread = pthread_self();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = cut_input }, NULL);
	catch_unless_ignored(SIGINT, (struct sigaction){ .sa_handler = note_signal });
	catch_unless_ignored(SIGTERM, (struct sigaction){ .sa_handler = note_signal });
}

/* Zeros stand in for the lost page until the library has seen that it is cancelled. */
static void on_lost_page(int number, siginfo_t *info, void *context)
{
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
	(void)context;
	caught = number;
	if (is_deferring && info->si_code == BUS_ADRERR &&
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) != MAP_FAILED)
		return;
	tell("stackmill: a binary shrank, or its disk failed, while it was being read; try again\n");
	_exit(EXIT_FAILED);
}

void watch_mapped_files(void)
{
	page_size = (size_t)sysconf(_SC_PAGESIZE);
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_lost_page, .sa_flags = SA_SIGINFO },
		  NULL);
}

void defer_interrupts(const char *output)
{
	struct stat status;
	is_deferring = output && (stat(output, &status) || S_ISREG(status.st_mode));
	struct sigaction action = { .sa_handler = note_signal };
	for (size_t i = 0; i < SIGNAL_COUNT; i++) {
		sigaction(signals[i], NULL, &before[i]);
		if (is_deferring && before[i].sa_handler != SIG_IGN) /* as under nohup */
			sigaction(signals[i], &action, NULL);
	}
}

bool was_interrupted(void)
{
	return caught;
}

void resume_interrupts(void)
{
	is_deferring = false;
	for (size_t i = 0; i < SIGNAL_COUNT; i++)
		sigaction(signals[i], &before[i], NULL);
	if (caught)
		raise(caught);
}
