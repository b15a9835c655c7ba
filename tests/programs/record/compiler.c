/* The smallest JIT compiler: it copies a loop into anonymous memory, and logs that in a jitdump. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CODE_SIZE = 64, PAGE_SIZE = 4096 };

__attribute__((noinline, aligned(CODE_SIZE))) static void loop(long count)
{
	while (count--)
		__asm__ volatile("");
}

int main(void)
{
	char path[32];
	uint32_t pid = (uint32_t)getpid();
	snprintf(path, sizeof(path), "jit-%u.dump", pid);
	int fd = open(path, O_RDWR | O_CREAT, 0600);
	uint32_t header[10] = { 0x4A695444, 1, sizeof(header), 0, 0, pid };
	if (write(fd, header, sizeof(header)) < 0 ||
	    mmap(NULL, PAGE_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		return 1;

	char *code = mmap(NULL, PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, (void *)loop, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	((void (*)(long))code)(500000000);

	/* As late as a runtime that buffers its dump. */
	struct {
		uint32_t kind, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t mapped_at, address, code_size, index;
		char name[16], code[CODE_SIZE];
	} load = { 0, sizeof(load),   0, pid, pid, (uintptr_t)code, (uintptr_t)code, CODE_SIZE,
		   1, "compiled_loop" };
	return write(fd, &load, sizeof(load)) < 0 || unlink(path);
}
