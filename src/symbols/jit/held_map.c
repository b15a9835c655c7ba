#include "symbols/jit/held_map.h"

#include "base/file.h"
#include "base/text.h"
#include "record/jitdump.h"
#include <inttypes.h>

/* A move tells only the index of its code. */
struct code_name {
	uint64_t key;
	const char *name;
};

struct code_names {
	SM_TABLE(struct code_name) by_index;
	struct sm_arena arena;
};

static void free_names(struct code_names *names)
{
	sm_table_free(&names->by_index);
	sm_arena_free(&names->arena);
}

static struct sm_error *add_lines(struct sm_jitdump *dump, struct sm_bytes *map)
{
	SM_GUARD(free_names) struct code_names names = { 0 };
	for (struct sm_jit_code code;;) {
		SM_TRY(sm_jitdump_next(dump, &code));
		if (!code.size)
			return NULL;
		struct code_name *known = sm_table_put(&names.by_index, &code.index);
		SM_TRY_ALLOC(known);
		if (!code.moved)
			SM_TRY_ALLOC(
				known->name = sm_arena_string(
					&names.arena,
					(struct sm_text){ code.name, strcspn(code.name, "\r\n") }));
		if (!known->name)
			continue;
		SM_AUTO_FREE char *line = sm_format("%" PRIx64 " %" PRIx64 " %s\n", code.address,
						    code.size, known->name);
		SM_TRY_ALLOC(line && sm_vec_append(map, line, strlen(line)));
	}
}

static struct sm_error *add_jitdump(int fd, struct sm_bytes *map)
{
	SM_AUTO_FREE char *path = sm_format("/proc/self/fd/%d", fd);
	SM_TRY_ALLOC(path);
	SM_GUARD(sm_jitdump_close) struct sm_jitdump dump;
	SM_TRY(sm_jitdump_open_path(NULL, path, &dump));
	return dump.source ? add_lines(&dump, map) : NULL;
}

struct sm_error *sm_read_held_perf_map(struct sm_held_files *held, uint32_t pid,
				       struct sm_bytes *ret)
{
	int jitdump = sm_held_runtime_of(held, pid).jitdump;
	if (jitdump >= 0)
		SM_TRY(add_jitdump(jitdump, ret));
	SM_AUTO_FREE char *path = sm_held_temporary_path(held, pid, "perf-", ".map");
	SM_AUTO_VEC struct sm_bytes map = { 0 };
	SM_TRY_ALLOC(path);
	SM_TRY(sm_read_file_if_present(path, &map));
	SM_TRY_ALLOC(sm_vec_append(ret, map.items, map.count) && sm_vec_reserve(ret, 1));
	ret->items[ret->count] = '\0';
	return NULL;
}
