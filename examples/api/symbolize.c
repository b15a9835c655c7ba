/* Prints the frames at some addresses of a binary. usage: symbolize BINARY ADDRESS... */
#include <stackmill/stackmill.h>
#include <stdio.h>
#include <stdlib.h>

static bool print_frames(void *addresses, size_t index, const struct sm_frame_name *name)
{
	printf("%s\n", ((char **)addresses)[index]);
	for (; name; name = name->inlined_into)
		printf("  %s at %s:%u\n", name->function, name->source_file, name->line);
	return true;
}

static void print_warning(void *context, const char *message)
{
	(void)context;
	fprintf(stderr, "%s\n", message);
}

int main(int argc, char **argv)
{
	size_t count = argc > 2 ? (size_t)argc - 2 : 0;
	uint64_t *addresses = count ? calloc(count, sizeof(*addresses)) : NULL;
	if (!addresses)
		return 2;
	for (size_t i = 0; i < count; i++)
		addresses[i] = strtoull(argv[i + 2], NULL, 16);

	struct sm_callbacks callbacks = { .size = sizeof(callbacks), .warning = print_warning };
	struct sm_convert_opts opts = { .size = sizeof(opts), .callbacks = &callbacks };
	struct sm_binary_ref binary = { .size = sizeof(binary), .path = argv[1] };
	struct sm_symbolizer *symbolizer = NULL;
	struct sm_error *err = sm_symbolizer_new(&opts, &symbolizer);
	if (!err)
		err = sm_symbolize(symbolizer, &binary, SM_POSITION_ADDRESS, addresses, count,
				   print_frames, argv + 2);
	if (err)
		fprintf(stderr, "%s\n", sm_error_message(err));
	int status = err != NULL;
	sm_error_free(err);
	sm_symbolizer_free(symbolizer);
	free(addresses);
	return status;
}
