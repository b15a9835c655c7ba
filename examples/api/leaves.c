/* Converts a recording, and prints the leaf and the count of each distinct stack. */
#include <inttypes.h>
#include <stackmill/stackmill.h>
#include <stdio.h>

static bool print_leaf(void *context, const struct sm_walk_sample *sample)
{
	const struct sm_frame *leaf = sample->frames[0];
	(void)context;
	if (leaf->name)
		return printf("%" PRId64 " %s\n", sample->values[0], leaf->name->function) > 0;
	return printf("%" PRId64 " %s+%#" PRIx64 "\n", sample->values[0], leaf->path,
		      leaf->offset) > 0;
}

int main(int argc, char **argv)
{
	struct sm_input input = { .size = sizeof(input), .path = argc > 1 ? argv[1] : "perf.data" };
	struct sm_convert_opts opts = { .size = sizeof(opts), .symfs = argc > 2 ? argv[2] : NULL };
	struct sm_profile *profile = NULL;
	struct sm_error *err = sm_convert(&input, 1, &opts, &profile);
	if (!err)
		err = sm_profile_walk(profile, print_leaf, NULL);
	sm_profile_free(profile);
	if (!err)
		return 0;
	fprintf(stderr, "%s\n", sm_error_message(err));
	sm_error_free(err);
	return 1;
}
