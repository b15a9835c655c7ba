/* One more of the functions of twin_a.c, and a function that has two names on purpose. */
volatile int sink;

void first(int value), a_neighbour(int value);

#line 100
__attribute__((noinline)) void the_one_from_afar(int value)
{
	sink = value * 77;
}

__attribute__((noinline)) void inner(int value)
{
	sink = value + 5;
}
void public_name(int value) __attribute__((alias("inner")));

int main(int argc, char **argv)
{
	(void)argv;
	first(argc);
	a_neighbour(argc);
	the_one_from_afar(argc);
	public_name(argc);
	return 0;
}
