/* In these programs, a comment of the form "@name" marks a line that the tests look for. */
extern volatile int sink;

static inline __attribute__((always_inline)) void leaf(int value) /* @leaf-start */
{
	sink = value * 77; /* @leaf */
}
