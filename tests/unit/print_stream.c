/* Prints all that the stream tells, for tests/cli/test_library.py. usage: FILE NAMES STOP_AFTER */
#include <inttypes.h>
#include <stackmill/stackmill.h>
#include <stdio.h>
#include <stdlib.h>

static bool print_comm(void *context, const struct sm_stream_comm *comm)
{
	(void)context;
	return printf("comm %" PRIu64 " %u %s %d\n", comm->time, comm->tid, comm->name,
		      comm->is_exec) > 0;
}

static void print_mapping(const struct sm_stream_mapping *mapping)
{
	printf(" %s@%" PRIx64, mapping ? mapping->path : "none", mapping ? mapping->start : 0);
}

static bool print_mmap(void *context, const struct sm_stream_mmap *mmap)
{
	(void)context;
	printf("mmap %" PRIu64 " %d", mmap->time, (int)mmap->pid);
	print_mapping(mmap->mapping);
	return puts("") >= 0;
}

static bool print_sample(void *samples_left, const struct sm_stream_sample *sample)
{
	printf("sample %" PRIu64 " %s %" PRIu64 " %s", sample->time, sample->event, sample->weight,
	       sample->thread_name);
	print_mapping(sample->main_mapping);
	print_mapping(sample->mapping);
	for (size_t i = 0; i < sample->frame_count; i++) {
		printf(" %s+%" PRIx64, sample->frames[i]->path, sample->frames[i]->offset);
		for (const struct sm_frame_name *name = sample->frames[i]->name; name;
		     name = name->inlined_into)
			printf("=%s", name->function);
	}
	puts("");
	return --*(long *)samples_left != 0;
}

static bool print_loss(void *context, const struct sm_stream_loss *loss)
{
	(void)context;
	return printf("loss %" PRIu64 "\n", loss->count) > 0;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	long samples_left = strtol(argv[3], NULL, 10);
	struct sm_input input = { .size = sizeof(input), .path = argv[1] };
	struct sm_stream_opts opts = { sizeof(opts), NULL,	 *argv[2] == '1', &samples_left,
				       print_comm,   print_mmap, print_sample,	  print_loss };
	struct sm_error *err = sm_stream_recording(&input, &opts, NULL);
	if (err)
		puts(sm_error_message(err));
	sm_error_free(err);
	return 0;
}
