#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/output.h"

static const char help[] =
	"usage: stackmill convert [INPUT...] [-o OUT] [OPTION...]\n"
	"\n"
	"Converts perf recordings and Perfetto traces into one profile. INPUT is a file, a\n"
	"`perf record --threads` folder, or - for standard input; it may be compressed. The\n"
	"default is perf.data.\n"
	"\n"
	"output:\n"
	"  -o, --output OUT       a file, or - for standard output (default: profile.pb.gz)\n"
	"  --to pprof|folded      the format, if not by OUT's ending: .pb.gz .pprof .pb .folded\n"
	"  --event NAME           the event to show (default: the first that has samples), or\n"
	"                         a heap's view: space (the default) objects alloc_space alloc_objects\n"
	"  --weight period|samples\n"
	"                         what a sample counts for (default: period)\n"
	"  --label KEY,...        pprof labels: pid tid comm thread_comm cpu timestamp_ns cgroup\n"
	"                         execution_mode thread_type code_page_size data_page_size\n"
	"                         cache_latency total_latency data_src\n"
	"  --thread-type TID=TYPE the value of a thread's label thread_type\n"
	"  --split                write a file for each process and heap dump, in the folder OUT\n"
	"\n"
	"names:\n"
	"  --symbols none|functions|lines\n"
	"                         how much to look up (default: lines)\n"
	"  --symdir DIR           a folder to search for binaries by build id; may be repeated\n"
	"  --symfs DIR            a copy of the recorded machine's files\n"
	"  --kallsyms FILE        a copy of its /proc/kallsyms\n"
	"  --vmlinux FILE         its kernel image, which also gives lines\n"
	"  --proguard-mapping-file FILE\n"
	"                         the original Java names; may be repeated\n"
	"  --show-art-frames      keep the frames of Android's Java interpreter\n"
	"  --no-annotations       no tags such as [jit] after the names of a trace's frames\n"
	"\n"
	"which samples:\n"
	"  --pid, --tid, --cpu LIST   numbers and ranges, such as 0,2-3\n"
	"  --comm NAME,...        thread names\n"
	"  --time FROM,TO         seconds as perf prints them, or +SECONDS from the first sample\n"
	"  --focus REGEX          only stacks with a frame that matches\n"
	"  --ignore REGEX         only stacks with none\n"
	"  --heap NAME,...        a trace's heaps, such as libc.malloc or java-heap (default: all)\n"
	"  --dump N|TIME          each heap's Nth dump, or its last by a time such as 120.5 or +10\n"
	"                         (default: its last)\n"
	"\n"
	"  -j, --jobs N           threads (default: all cores); the output does not depend on it\n"
	"  -q, --quiet            no progress bar and no summary\n"
	"\n"
	"examples:\n"
	"  stackmill convert && pprof -http : profile.pb.gz\n"
	"  perf record -g -o - ./app | stackmill convert - -o app.pb.gz\n"
	"  stackmill convert --comm nginx --time +10,+20 --to folded | grep malloc\n"
	"  stackmill convert server.data.zst --symfs ./rootfs --kallsyms ./kallsyms\n";

int run_convert(int argc, char **argv)
{
	struct request request;
	int status = parse_request(argc, argv, &request);
	if (status == EXIT_DONE && request.wants_help) {
		status = print_help(help);
	} else if (status == EXIT_DONE) {
		status = choose_output(&request);
		status = status == EXIT_DONE
				 ? check_output(&request, request.write.format == SM_FORMAT_PPROF)
				 : status;
		status = status == EXIT_DONE ? convert_and_write(&request) : status;
	}
	free_request(&request);
	return status;
}
