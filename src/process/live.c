#include "process/live.h"

#include "base/file.h"
#include "base/text.h"
#include <inttypes.h>

static struct sm_error *read_entry(uint32_t pid, const char *name, struct sm_bytes *ret)
{
	SM_AUTO_FREE char *path = sm_format("/proc/%" PRIu32 "/%s", pid, name);
	SM_TRY_ALLOC(path);
	return sm_read_file_if_present(path, ret);
}

static char *after_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* A line is "START-LIMIT rwxp OFFSET DEVICE INODE PATH". */
struct sm_error *sm_live_mappings_read(uint32_t pid, struct sm_live_mappings *ret)
{
	SM_TRY(read_entry(pid, "maps", &ret->text));
	char *line;
	for (size_t position = 0; (line = sm_next_line(&ret->text, &position));) {
		struct sm_live_mapping mapping = { .start = strtoull(line, &line, 16) };
		if (*line != '-')
			continue;
		mapping.limit = strtoull(line + 1, &line, 16);
		bool is_code = memchr(line, 'x', (size_t)(after_word(line) - line));
		mapping.inode = strtoull(after_word(after_word(after_word(line))), &line, 10);
		mapping.path = line + strspn(line, " ");
		SM_TRY_ALLOC(!is_code || sm_vec_push(ret, mapping));
	}
	return NULL;
}

void sm_live_mappings_free(struct sm_live_mappings *mappings)
{
	sm_vec_free(mappings);
	sm_vec_free(&mappings->text);
}

/* The line lists its pid in each namespace, the innermost last. */
struct sm_error *sm_live_inner_pid(uint32_t pid, uint32_t *ret)
{
	SM_AUTO_VEC struct sm_bytes status = { 0 };
	SM_TRY(read_entry(pid, "status", &status));
	*ret = 0;
	char *line;
	for (size_t position = 0; (line = sm_next_line(&status, &position));)
		if (sm_starts_with(line, "NSpid:\t"))
			*ret = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
	return NULL;
}

char *sm_live_file_path(uint32_t pid, uint64_t start, uint64_t limit)
{
	return sm_format("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, pid, start, limit);
}
