/* Functions with the same code, for a linker to fold. */
extern __attribute__((visibility("hidden"))) volatile int sink;

__attribute__((noinline)) void first(int value)
{
	sink = value * 77;
}

__attribute__((noinline)) void a_neighbour(int value)
{
	sink = value * 77;
}
