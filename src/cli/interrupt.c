#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>

static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
enum { SIGNAL_COUNT = sizeof(signals) / sizeof(signals[0]) };

static struct sigaction before[SIGNAL_COUNT];
static atomic_int caught;

static void note_signal(int number)
{
	caught = number;
}

void defer_interrupts(const char *output)
{
	struct stat status;
	bool defers = output && (stat(output, &status) || S_ISREG(status.st_mode));
	struct sigaction action = { .sa_handler = note_signal };
	for (size_t i = 0; i < SIGNAL_COUNT; i++) {
		sigaction(signals[i], NULL, &before[i]);
		if (defers && before[i].sa_handler != SIG_IGN) /* as under nohup */
			sigaction(signals[i], &action, NULL);
	}
}

bool was_interrupted(void)
{
	return caught;
}

void resume_interrupts(void)
{
	for (size_t i = 0; i < SIGNAL_COUNT; i++)
		sigaction(signals[i], &before[i], NULL);
	if (caught)
		raise(caught);
}
