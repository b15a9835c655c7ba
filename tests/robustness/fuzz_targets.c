#include "fuzz_targets.h"

#include "base/sink.h"
#include "fuzz_lines.h"
#include "input/perf/reader.h"
#include "input/perf_proto/reader.h"
#include "input/report/records.h"
#include "jobs.h"
#include "pipeline/intake/open.h"
#include <err.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct side_file {
	const char *target, *path, *separator;
} side_files[] = {
	{ "jitdump", "jit-7.dump", "\n--jitdump--\n" },
	{ "proguard", "mapping.txt", "\n--proguard--\n" },
	{ "unwinder", "app", "\n--unwinder--\n" },
	{ "go", "go-app", "\n--go--\n" },
};

static const char *wanted_target;
static char folder[] = "/tmp/stackmill-fuzz-XXXXXX", output_path[32];
static int folder_fd, output_fd;

static void save(const char *name, const void *data, size_t size)
{
	int fd = openat(folder_fd, name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || sm_write_all(fd, name, data, size) || close(fd))
		err(1, "%s", name);
}

static void remove_folder(void)
{
	unlinkat(folder_fd, "kallsyms", 0);
	rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	static const char kallsyms[] = "ffffffff81000000 T _text\nffffffff81000100 T schedule\n";
	(void)argc, (void)argv;
	wanted_target = getenv("FUZZ_TARGET");
	unsetenv("DEBUGINFOD_URLS");
	if (!mkdtemp(folder) || (folder_fd = open(folder, O_DIRECTORY)) < 0 ||
	    (output_fd = memfd_create("output", 0)) < 0 || atexit(remove_folder))
		err(1, "cannot start");
	snprintf(output_path, sizeof(output_path), "/proc/self/fd/%d", output_fd);
	save("kallsyms", kallsyms, strlen(kallsyms));
	return 0;
}

static const char *target_of(const struct sm_input *input)
{
	SM_GUARD(sm_source_close_at) struct sm_source *source = NULL;
	sm_error_free(sm_open_source(input, &source));
	if (!source)
		return "";
	if (sm_perf_recognizes(source))
		return memmem(input->data, input->data_size, "simpleperf", 10) ? "simpleperf"
									       : "perf";
	if (sm_report_recognizes(source))
		return "report";
	const struct sm_input_format *format;
	struct sm_error *refusal = sm_find_input_format(source, &format);
	const char *name = refusal || sm_is_database(source) ? "" : format->info.name;
	sm_error_free(refusal);
	return name;
}

/* A copy whose zip checksums are right, or no mutation would get as far as a manifest. */
static uint8_t *mend_checksums(const uint8_t *data, size_t size)
{
	enum {
		CRC_AT = 16,
		SIZE_AT = 20,
		HEADER_AT = 42,
		ENTRY = 46,
		LENGTHS_AT = 26,
		HEADER = 30
	};
	uint8_t *copy = malloc(size);
	if (!copy)
		err(1, "cannot copy the input");
	memcpy(copy, data, size);
	for (uint8_t *entry = copy; entry + ENTRY <= copy + size; entry++) {
		uint64_t header = sm_load_u32(entry + HEADER_AT, SM_HOST_IS_BIG_ENDIAN);
		if (memcmp(entry, "PK\1\2", 4) != 0 || header + HEADER > size)
			continue;
		uint32_t lengths = sm_load_u32(copy + header + LENGTHS_AT, SM_HOST_IS_BIG_ENDIAN);
		uint64_t start = header + HEADER + (lengths & 0xffff) + (lengths >> 16);
		uint64_t length = sm_load_u32(entry + SIZE_AT, SM_HOST_IS_BIG_ENDIAN);
		if (start + length <= size)
			memcpy(entry + CRC_AT,
			       &(uint32_t){ htole32(crc32_gzip_refl(0, copy + start, length)) }, 4);
	}
	return copy;
}

static void read_output_back(const struct job *job)
{
	struct sm_input input = { sizeof(input), output_path };
	struct sm_convert_opts opts = { sizeof(opts), .threads = 1, .symbols = SM_SYMBOLS_NONE };
	struct sm_profile *profile = NULL;
	struct sm_error *error = sm_convert(&input, 1, &opts, &profile);
	if (error) {
		warnx("the output of '%s' cannot be read: %s", job->name, sm_error_message(error));
		abort();
	}
	sm_profile_free(profile);
}

static void run_jobs(struct job_context *context)
{
	struct sm_profile *profile = NULL;
	sm_error_free(convert_in_detail(context, &profile));
	context->profile = profile;
	for (const struct job *job = jobs; job->name; job++) {
		/* Making a database takes longer than all the rest, so only some inputs get one. */
		if ((job->needs_profile && !profile) ||
		    (job->makes_database && wanted_target && context->input.data_size % 16))
			continue;
		if (ftruncate(output_fd, 0) || lseek(output_fd, 0, SEEK_SET))
			err(1, "cannot empty the output");
		struct sm_error *error = job->run(context, job->variant);
		if (!error && profile && job->writes_an_input)
			read_output_back(job);
		sm_error_free(error);
	}
	sm_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *lines_target = lines_target_of(data, size);
	if (lines_target) {
		if (!wanted_target || strcmp(wanted_target, lines_target) == 0)
			fuzz_lines(data, size);
		return 0;
	}

	char recording[64], kallsyms[64], side_path[64];
	snprintf(recording, sizeof(recording), "%s/perf.data", folder);
	snprintf(kallsyms, sizeof(kallsyms), "%s/kallsyms", folder);
	struct job_context context = {
		{ sizeof(context.input), recording, SM_INPUT_MEMORY, 0, data, size },
		{ sizeof(context.opts), .threads = 1, .symfs = folder, .kallsyms = kallsyms },
		.path = output_path,
		.fd = output_fd,
	};

	const struct side_file *side = NULL;
	const uint8_t *separator = NULL;
	for (size_t i = 0; i < SM_COUNT_OF(side_files) && !separator; i++) {
		side = &side_files[i];
		separator = memmem(data, size, side->separator, strlen(side->separator));
	}
	if (wanted_target &&
	    strcmp(wanted_target, separator ? side->target : target_of(&context.input)) != 0)
		return 0;
	if (!separator) {
		SM_AUTO_FREE uint8_t *zip =
			size > 2 && !memcmp(data, "PK", 2) ? mend_checksums(data, size) : NULL;
		context.input.data = zip ? zip : data;
		run_jobs(&context);
		return 0;
	}

	const uint8_t *content = separator + strlen(side->separator);
	const char *mappings[] = { side_path, NULL };
	snprintf(side_path, sizeof(side_path), "%s/%s", folder, side->path);
	save(side->path, content, (size_t)(data + size - content));
	context.input.data_size = (size_t)(separator - data);
	context.opts.proguard_mappings = strcmp(side->target, "proguard") ? NULL : mappings;
	run_jobs(&context);
	unlink(side_path);
	return 0;
}
