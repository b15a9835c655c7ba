/*
 * Spends three times as long in heavy() as in light(), by its own CPU clock.
 * usage: work MODE MILLISECONDS
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

#ifndef LEAF
#define LEAF spin
#endif

static long milliseconds;
static volatile long sink;

static long cpu_microseconds(void)
{
	struct timespec time;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

KEPT static void LEAF(long microseconds)
{
	for (long end = cpu_microseconds() + microseconds; cpu_microseconds() < end;)
		for (int i = 0; i < 100000; i++)
			sink += i;
}

KEPT static void heavy(void)
{
	LEAF(milliseconds * 750);
	sink++;
}

KEPT static void light(void)
{
	LEAF(milliseconds * 250);
	sink++;
}

KEPT static void *work(void *unused)
{
	heavy();
	light();
	sink++;
	return unused;
}

/* A kilobyte of stack for each level. */
KEPT static void descend(int levels)
{
	volatile char ballast[1000];
	ballast[0] = 0;
	if (levels > 1)
		descend(levels - 1);
	else
		work(NULL);
	sink += ballast[0];
}

KEPT static void nap(void)
{
	usleep((useconds_t)milliseconds * 1000);
	sink++;
}

static void family(char **argv)
{
	pthread_t thread;
	pthread_create(&thread, NULL, work, NULL);
	pthread_setname_np(thread, "thread");
	pthread_join(thread, NULL);
	if (fork() == 0) {
		pthread_setname_np(pthread_self(), "forked");
		work(NULL);
		execl("./other", "other", "plain", argv[2], NULL);
		_exit(1);
	}
	wait(NULL);
}

static int gate[2];

static void *work_once_let_in(void *unused)
{
	char nothing;
	return read(gate[0], &nothing, 1) ? unused : work(unused);
}

/* Starts a thread every few milliseconds. They all work once standard input ends. */
static void crowd(void)
{
	enum { COUNT = 300 };
	pthread_t threads[COUNT];
	sink += pipe(gate);
	for (int i = 0; i < COUNT; i++) {
		pthread_create(&threads[i], NULL, work_once_let_in, NULL);
		if (i == COUNT / 10)
			puts("ready");
		usleep(3000);
	}
	getchar();
	close(gate[1]);
	for (int i = 0; i < COUNT; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 3 ? argv[1] : "";
	milliseconds = argc == 3 ? atol(argv[2]) : 0;
	setlinebuf(stdout);
	if (strcmp(mode, "plain") == 0) {
		work(NULL);
	} else if (strcmp(mode, "deep") == 0) {
		descend(40);
	} else if (strcmp(mode, "nap") == 0) {
		nap();
	} else if (strcmp(mode, "family") == 0) {
		family(argv);
	} else if (strcmp(mode, "crowd") == 0) {
		crowd();
	} else if (strcmp(mode, "forever") == 0) {
		for (work(NULL), puts("ready");;)
			work(NULL);
	} else if (strcmp(mode, "wait") == 0) {
		puts("ready");
		getchar();
		work(NULL);
	} else {
		return 2;
	}
	return 0;
}
