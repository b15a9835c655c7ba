/* Sleeps for 50 ms in one function, and for 300 ms in another. */
#include <unistd.h>

__attribute__((noinline)) static void short_nap(void)
{
	usleep(50000);
}

__attribute__((noinline)) static void long_nap(void)
{
	usleep(300000);
}

int main(void)
{
	short_nap();
	long_nap();
	return 0;
}
