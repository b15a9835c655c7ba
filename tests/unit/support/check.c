#include "check.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void check_outcome(struct sm_error *err, enum sm_error_code expected, const char *file, int line)
{
	enum sm_error_code code = err ? sm_error_code(err) : 0;
	if (code != expected) {
		print_error("expected code %d, but got %d: %s\n", expected, code,
			    err ? sm_error_message(err) : "success");
		_fail(file, line);
	}
	sm_error_free(err);
}

struct sm_input input_in_memory(struct bytes bytes)
{
	return (struct sm_input){ .size = sizeof(struct sm_input),
				  .kind = SM_INPUT_MEMORY,
				  .data = bytes.data,
				  .data_size = bytes.size };
}

struct bytes written(const struct sm_profile *profile, struct sm_write_opts opts)
{
	int fd = memfd_create("output", 0);
	opts.size = sizeof(opts);
	assert_ok(sm_profile_write_fd(profile, fd, &opts));

	size_t size = (size_t)lseek(fd, 0, SEEK_CUR);
	struct bytes output = { calloc(size + 1, 1), size };
	assert_int_equal(pread(fd, output.data, size, 0), size);
	close(fd);
	return output;
}

void assert_folded(const struct sm_profile *profile, const char *expected)
{
	struct bytes text = written(profile, (struct sm_write_opts){ .format = SM_FORMAT_FOLDED });
	assert_string_equal(text.data, expected);
	free(text.data);
}
