#include "input/live/runtimes.h"

#include "base/file.h"
#include "input/live/system.h"
#include "process/path.h"
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
	PYTHON_ARENA_SIZE = 64 << 10,
	PROTECTION_AT = 64, /* in an MMAP2 */
	JVM_PATIENCE_SECONDS = 5,
};

/* Other runtimes' maps are large, and their memory is mapped often. */
static bool is_map_of_python(const char *path)
{
	char head[64] = "";
	struct stat status;
	SM_GUARD(sm_close_at) int fd = sm_open_regular(path, &status);
	return fd >= 0 && read(fd, head, sizeof(head) - 1) > 0 && strstr(head, " py::");
}

static bool starts_with_trampoline(struct sm_bytes *map, uint64_t address)
{
	char *line;
	for (size_t position = 0; (line = sm_next_line(map, &position));)
		if (strtoull(line, &line, 16) == address)
			return strstr(line, " py::");
	return false;
}

struct sm_error *sm_mark_python_trampolines(struct sm_held_files *held, const struct sm_mmap *mmap,
					    uint8_t *record)
{
	if (!sm_path_is_anonymous(mmap->path.chars) || mmap->length % PYTHON_ARENA_SIZE ||
	    mmap->protection != (PROT_READ | PROT_EXEC))
		return NULL;
	SM_AUTO_FREE char *path = sm_held_temporary_path(held, mmap->pid, "perf-", ".map");
	SM_AUTO_VEC struct sm_bytes map = { 0 };
	SM_TRY_ALLOC(path);
	if (is_map_of_python(path))
		SM_TRY(sm_read_file_if_present(path, &map));
	uint32_t marked = mmap->protection | SM_PROTECTION_TRAMPOLINES;
	if (starts_with_trampoline(&map, mmap->start))
		memcpy(record + PROTECTION_AT, &marked, sizeof(marked));
	return NULL;
}

static bool connect_to_process(int fd, const char *path, uint32_t pid)
{
	struct sockaddr_un address = { AF_UNIX };
	struct timeval patience = { JVM_PATIENCE_SECONDS };
	struct ucred peer;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	return setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0 &&
	       setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) == 0 &&
	       connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	       getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) == 0 &&
	       (uint32_t)peer.pid == pid;
}

struct sm_error *sm_ask_jvm_for_perf_map(struct sm_held_files *held, uint32_t pid)
{
	/* As jcmd sends it: the protocol's version, an operation, and three arguments. */
	static const char request[] = "1\0jcmd\0Compiler.perfmap\0\0";

	SM_AUTO_FREE char *path = sm_held_temporary_path(held, pid, ".java_pid", "");
	SM_TRY_ALLOC(path);
	SM_GUARD(sm_close_at) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || !connect_to_process(fd, path, pid) ||
	    send(fd, request, sizeof(request), MSG_NOSIGNAL) != sizeof(request))
		return NULL;
	/* It hangs up once the file is written. */
	for (char reply[256]; TEMP_FAILURE_RETRY(read(fd, reply, sizeof(reply))) > 0;)
		continue;
	return NULL;
}
