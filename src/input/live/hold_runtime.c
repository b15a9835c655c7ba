#include "input/live/hold_runtime.h"

#include "input/live/system.h"
#include "process/live.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static struct sm_held_runtime *put_runtime(struct sm_held_files *held, uint32_t pid)
{
	struct sm_held_runtime *runtime = sm_table_put(&held->runtimes, &pid);
	if (runtime && !runtime->inner_pid)
		*runtime = sm_plain_runtime(pid);
	return runtime;
}

/* Another thread may have been told the old number, which must not come to mean anything else. */
static void replace(int *kept, int fd)
{
	if (*kept < 0) {
		*kept = fd;
		return;
	}
	dup3(fd, *kept, O_CLOEXEC);
	close(fd);
}

struct sm_error *sm_hold_temporary_folder(struct sm_held_files *held, uint32_t pid)
{
	struct sm_held_runtime *runtime = put_runtime(held, pid);
	SM_TRY_ALLOC(runtime);
	/* A compiler maps its memory again and again, but a pid may also pass to another process.
	 */
	uint64_t now = sm_now(CLOCK_MONOTONIC);
	if (now - runtime->looked_at < SM_SECOND)
		return NULL;
	runtime->looked_at = now;

	uint32_t inner_pid;
	struct stat theirs, ours;
	char path[sizeof("/proc/4294967295/root/tmp")];
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root/tmp", pid);
	SM_TRY(sm_live_inner_pid(pid, &inner_pid));
	if (!inner_pid || stat(path, &theirs))
		return NULL;
	runtime->inner_pid = inner_pid;
	if (runtime->folder < 0 && stat("/tmp", &ours) == 0 && sm_is_same_file(&theirs, &ours))
		return NULL;
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && sm_can_spare(fd))
		replace(&runtime->folder, fd);
	else
		sm_close_at(&fd);
	return NULL;
}

struct sm_error *sm_hold_jitdump(struct sm_held_files *held, uint32_t pid, int fd)
{
	struct sm_held_runtime *runtime = put_runtime(held, pid);
	if (!runtime) {
		close(fd);
		return sm_error_no_memory();
	}
	replace(&runtime->jitdump, fd);
	return sm_hold_temporary_folder(held, pid);
}
