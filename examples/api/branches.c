/* Prints the taken branches of a recording by build id and offset, as a tool like AutoFDO needs. */
#include <inttypes.h>
#include <stackmill/stackmill.h>
#include <stdio.h>

static bool print_branches(void *context, const struct sm_stream_sample *sample)
{
	(void)context;
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct sm_stream_branch *branch = sample->branches[i];
		printf("%s %#" PRIx64 " -> %s %#" PRIx64 "%s\n", branch->from->build_id,
		       branch->from->offset, branch->to->build_id, branch->to->offset,
		       branch->mispredicted ? " mispredicted" : "");
	}
	return !ferror(stdout);
}

int main(int argc, char **argv)
{
	struct sm_input input = { .size = sizeof(input), .path = argc > 1 ? argv[1] : "perf.data" };
	struct sm_stream_opts opts = { .size = sizeof(opts), .sample = print_branches };
	struct sm_stream_counts counts = { .size = sizeof(counts) };
	struct sm_error *err = sm_stream_recording(&input, &opts, &counts);
	if (err) {
		fprintf(stderr, "%s\n", sm_error_message(err));
		sm_error_free(err);
		return 1;
	}
	printf("%" PRIu64 " samples, %" PRIu64 " lost\n", counts.samples, counts.lost_samples);
	return 0;
}
