/*
 * A program built against the released headers. It sets every field that it knows, and leaves
 * garbage wherever a struct has padding. usage: caller RECORDING
 */
#include <stackmill/stackmill.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Clears the members up to `last`, which leaves the padding after them. */
#define WITH_GARBAGE(variable, last)         \
	start(&(variable), sizeof(variable), \
	      offsetof(typeof(variable), last) + sizeof((variable).last))

static void start(void *options, size_t size, size_t used)
{
	memset(options, 0xa5, size);
	memset(options, 0, used);
	memcpy(options, &size, sizeof(size));
}

static bool succeeds(struct sm_error *err)
{
	if (err)
		fprintf(stderr, "%s\n", sm_error_message(err));
	sm_error_free(err);
	return !err;
}

int main(int argc, char **argv)
{
	struct sm_input input;
	struct sm_convert_opts convert;
	struct sm_write_opts write;
	struct sm_table_opts table;
	struct sm_rewrite_opts rewrite;
	struct sm_profile *profile = NULL;

	WITH_GARBAGE(input, labels);
	WITH_GARBAGE(convert, package_mappings);
	WITH_GARBAGE(write, normalize);
	WITH_GARBAGE(table, event);
	WITH_GARBAGE(rewrite, min_mapped);
	input.path = argv[argc - 1];
	write.format = SM_FORMAT_FOLDED;
	table.style = SM_STYLE_CSV;
	rewrite.reading = &convert;

	bool works = succeeds(sm_convert(&input, 1, &convert, &profile)) &&
		     succeeds(sm_profile_write_fd(profile, STDOUT_FILENO, &write)) &&
		     succeeds(sm_print_top(profile, STDOUT_FILENO, &table)) &&
		     succeeds(sm_rewrite(&input, "rewritten.data", -1, &rewrite, NULL));
	sm_profile_free(profile);
	return !works;
}
