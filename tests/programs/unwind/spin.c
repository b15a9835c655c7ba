/* Spins at the end of a known chain, in user code and in the kernel, for perf to sample. */
#include <sys/syscall.h>
#include <unistd.h>

volatile long work;

__attribute__((noinline)) void leaf(void)
{
	for (int i = 0; i < 300; i++)
		work += i;
}

__attribute__((noinline)) void outer(void)
{
	for (int i = 0; i < 300000; i++) {
		leaf();
		work += syscall(SYS_getppid);
	}
}

int main(void)
{
	outer();
	return work == 0;
}
