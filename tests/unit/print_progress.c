/*
 * Converts a recording with one thread, and prints the progress of naming. It cancels once some of
 * TOTAL is done.
 * usage: print_progress RECORDING TOTAL
 */
#include <inttypes.h>
#include <pthread.h>
#include <stackmill/convert.h>
#include <stdio.h>
#include <stdlib.h>

struct watch {
	pthread_t caller;
	uint64_t total;
};

static bool print(void *context, enum sm_stage stage, uint64_t done, uint64_t total)
{
	const struct watch *watch = context;
	if (!pthread_equal(watch->caller, pthread_self()))
		puts("on another thread");
	if (stage == SM_STAGE_NAMING)
		printf("%" PRIu64 " %" PRIu64 "\n", done, total);
	return stage != SM_STAGE_NAMING || !done || total != watch->total;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	struct watch watch = { pthread_self(), strtoull(argv[2], NULL, 10) };
	struct sm_callbacks callbacks = { sizeof(callbacks), &watch, .progress = print };
	struct sm_convert_opts opts = { sizeof(opts), .threads = 1, .callbacks = &callbacks };
	struct sm_profile *profile = NULL;
	struct sm_error *err = sm_convert(&(struct sm_input){ sizeof(struct sm_input), argv[1] }, 1,
					  &opts, &profile);
	puts(err ? sm_error_message(err) : "done");
	sm_error_free(err);
	sm_profile_free(profile);
	return 0;
}
