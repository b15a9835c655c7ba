#include "cli/interrupt.h"

#include "cli/cli.h"
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
enum { SIGNAL_COUNT = sizeof(signals) / sizeof(signals[0]) };

static struct sigaction before[SIGNAL_COUNT];
static atomic_int caught;
static atomic_bool is_deferring;
static size_t page_size;

static void note_signal(int number)
{
	caught = number;
}

/* Zeros stand in for the lost page until the library has seen that it is cancelled. */
static void on_lost_page(int number, siginfo_t *info, void *context)
{
	static const char message[] =
		"stackmill: a binary shrank, or its disk failed, while it was being read; try again\n";
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
	(void)context;
	caught = number;
	if (is_deferring && info->si_code == BUS_ADRERR &&
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) != MAP_FAILED)
		return;
	ssize_t written = write(STDERR_FILENO, message, sizeof(message) - 1);
	(void)written;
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
