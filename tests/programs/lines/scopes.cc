// Inlined functions with mangled names and, from gcc, without.
#define INLINE inline __attribute__((always_inline))

volatile int sink;

namespace shapes
{
template <typename T> struct Box {
	static INLINE void fill(T value)
	{
		sink = value * 77; /* @leaf */
	}
};

namespace
{
struct Hidden {
	static void pass(int value);
};

INLINE void Hidden::pass(int value)
{
	Box<int>::fill(value + sink); /* @middle */
	sink = 2;
}
} // namespace

__attribute__((noinline)) void outer(int value)
{
	Hidden::pass(value); /* @outer */
	sink = 3;
}
} // namespace shapes

int main(int argc, char **)
{
	struct Local {
		__attribute__((noinline)) static void run(int value)
		{
			shapes::Box<int>::fill(value); /* @local */
			sink = 4;
		}
	};
	shapes::outer(argc);
	Local::run(argc);
}
