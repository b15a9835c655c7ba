// The chain of chain.c. Destructors give its frames personality routines and landing pads.
extern "C" void capture_start(void);

int *volatile nowhere;
volatile int work;

struct Guard {
	~Guard()
	{
		work = work + 1;
	}
};

#define LINK(name, body)                                 \
	extern "C" __attribute__((noinline)) void name() \
	{                                                \
		Guard guard;                             \
		body;                                    \
		if (work < 0)                            \
			throw 1;                         \
	}

LINK(leaf, *nowhere = 1)
LINK(calls_leaf, leaf())
LINK(inner, calls_leaf())
LINK(middle, inner())
LINK(outer, middle())

int main()
{
	Guard guard;
	capture_start();
	outer();
	return 1;
}
