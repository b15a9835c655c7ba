/* What a reading command was asked to do, and the flags that those commands share. */
#pragma once

#include "cli/flags.h"
#include <stackmill/stackmill.h>

struct request {
	const char *command;
	struct sm_input *inputs;
	size_t input_count;
	const char *const *lists; /* the files that named some of them */
	bool has_stdin, labels_inputs;
	const char *output, *format; /* NULL if not given */
	bool quiet, wants_help;
	struct sm_convert_opts convert;
	struct sm_write_opts write;
};

#define REQUEST(field) offsetof(struct request, field)

#define INPUT_HELP                                                                                      \
	"INPUT is a file, which may be compressed, a folder of them, @LIST for a file with a path on\n" \
	"each line, or - for standard input. The default is perf.data.\n"

/* Each group has a request as its target, and a part of --help. */

extern const struct flag output_flags[]; /* -o and --to, which each command explains itself */

extern const struct flag value_flags[];
#define VALUE_HELP                                                                                        \
	"  --event NAME           the event to show (default: the first that has samples), or\n"          \
	"                         a heap's view: space (the default) objects alloc_space alloc_objects\n" \
	"  --weight period|samples\n"                                                                     \
	"                         what a sample counts for (default: period)\n"

extern const struct flag binary_flags[];
#define BINARY_HELP                                                                               \
	"  --symdir DIR           a folder to search for binaries by build id; may be repeated\n" \
	"  --symfs DIR            a copy of the recorded machine's files\n"                       \
	"  --build-id PATH=HEX    the build id of a file that was recorded with none; may be repeated\n"

extern const struct flag name_flags[];
#define NAME_HELP                                                                    \
	"  --symbols none|functions|lines\n"                                         \
	"                         how much to look up (default: lines)\n"            \
	"  --no-cache             neither use nor keep indexes of large binaries\n"  \
	"  --kallsyms FILE        a copy of the recorded machine's /proc/kallsyms\n" \
	"  --vmlinux FILE         its kernel image, which also gives lines\n"        \
	"  --proguard-mapping-file FILE\n"                                           \
	"                         the original Java names; may be repeated\n"        \
	"  --show-art-frames      keep the frames of Android's Java interpreter\n"   \
	"  --no-annotations       no tags such as [jit] after the names of a trace's frames\n"

extern const struct flag sample_flags[];
#define SAMPLE_HELP                                                                                   \
	"  --pid LIST, --tid LIST, --cpu LIST\n"                                                      \
	"                         numbers and ranges, such as 0,2-3\n"                                \
	"  --comm NAME,...        thread names\n"                                                     \
	"  --drop-lost            leave out [lost], which stands for the samples that were dropped\n" \
	"  --time FROM,TO         seconds as perf prints them, or +SECONDS from the first sample\n"

extern const struct flag stack_flags[];
#define STACK_HELP                                                                                    \
	"  --focus REGEX          only stacks with a frame that matches\n"                            \
	"  --ignore REGEX         only stacks with none\n"                                            \
	"  --heap NAME,...        a trace's heaps, such as libc.malloc or java-heap (default: all)\n" \
	"  --dump N|TIME          each heap's Nth dump, or its last by a time such as 120.5 or +10\n" \
	"                         (default: its last)\n"

extern const struct flag shape_flags[];
#define SHAPE_HELP                                                                                 \
	"  --no-inline            leave out inlined frames, so that they count for their hosts\n"  \
	"  --hide REGEX           leave out the frames that match\n"                               \
	"  --root-at REGEX        start stacks at the outermost match, and drop those with none\n" \
	"  --fold-recursion       keep one round of the calls that repeat\n"

extern const struct flag general_flags[];
#define GENERAL_HELP                                                                                \
	"  -k, --keep-going       leave out the inputs that cannot be read, and then exit with 1\n" \
	"  --strict               fail on an input that is damaged or cut, and not only warn\n"     \
	"  -j, --jobs N           threads (default: all cores); the output does not depend on it\n" \
	"  -q, --quiet            no progress bar and no summary\n"

/* What every command that reads a recording takes, and every one that makes a profile. */
/* clang-format off */
#define RECORDING_FLAGS(request) \
	{ binary_flags, request }, { name_flags, request }, { sample_flags, request }, \
	{ stack_flags, request }, { general_flags, request }
#define RECORDING_HELP \
	"names:\n" BINARY_HELP NAME_HELP "\n" \
	"which samples:\n" SAMPLE_HELP STACK_HELP "\n" GENERAL_HELP
#define READING_FLAGS(request) { shape_flags, request }, RECORDING_FLAGS(request)
#define READING_HELP "stacks:\n" SHAPE_HELP "\n" RECORDING_HELP
/* clang-format on */

struct request new_request(const char *command);
void free_request(struct request *request);

/* Converts the inputs, with warnings and a progress bar. Returns the exit status. */
int convert_request(const struct request *request, struct sm_profile **ret);

/* The exit status once a profile has been put to use: a failure if inputs were skipped. */
int status_after(const struct sm_profile *profile);
int status_after_skipping(unsigned long long skipped);
