/*
 * Burns CPU time in known stacks. It counts its own time and not the wall's, so that a loaded
 * machine gives as many samples as an idle one.
 *
 * usage: workers alone|threads|exec|syscalls|until-eof
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long milliseconds_used(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static void spin(long milliseconds)
{
	for (long end = milliseconds_used() + milliseconds; milliseconds_used() < end;)
		for (volatile int i = 0; i < 200000; i++)
			continue;
}

static void heavy(void)
{
	spin(60);
}

static void light(void)
{
	spin(30);
}

static bool input_has_ended(void)
{
	return poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) > 0;
}

static void *work(void *until_eof)
{
	do {
		heavy();
		light();
	} while (until_eof && !input_has_ended());
	return NULL;
}

static int run_threads(bool until_eof)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, work, until_eof ? &thread : NULL))
		return 1;
	pthread_setname_np(thread, "helper");
	puts("started");
	fflush(stdout);
	work(until_eof ? &thread : NULL);
	return pthread_join(thread, NULL);
}

static int fork_and_exec(const char *self)
{
	pid_t child = fork();
	work(NULL);
	if (child == 0)
		return execl(self, self, "alone", NULL);
	int status;
	return waitpid(child, &status, 0) != child || status;
}

static int read_zeros(void)
{
	static char buffer[1 << 20];
	int zeros = open("/dev/zero", O_RDONLY);
	while (milliseconds_used() < 100)
		if (read(zeros, buffer, sizeof(buffer)) < 0)
			return 1;
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "alone";
	if (strcmp(mode, "threads") == 0 || strcmp(mode, "until-eof") == 0)
		return run_threads(strcmp(mode, "until-eof") == 0);
	if (strcmp(mode, "exec") == 0)
		return fork_and_exec(argv[0]);
	if (strcmp(mode, "syscalls") == 0)
		return read_zeros();
	work(NULL);
	return 0;
}
