#include "symbols/elf/apk.h"

#include "base/file.h"
#include <unistd.h>
#include <zip.h>

enum { READ_SIZE = 1 << 20, LARGEST_LIBRARY = INT32_MAX };

static void discard_at(zip_t **archive)
{
	if (*archive)
		zip_discard(*archive);
}

/* The size that the archive states is not trusted. Leaves `ret` empty if the entry is damaged. */
static struct sm_error *read_entry(zip_file_t *entry, struct sm_bytes *ret)
{
	for (zip_int64_t got = 1; got > 0;) {
		SM_TRY_ALLOC(sm_vec_reserve(ret, READ_SIZE));
		got = ret->count < LARGEST_LIBRARY
			      ? zip_fread(entry, ret->items + ret->count, READ_SIZE)
			      : -1;
		ret->count = got < 0 ? 0 : ret->count + (size_t)got;
	}
	return NULL;
}

struct sm_error *sm_elf_open_maybe_in_apk(const char *path, enum sm_elf_outcome *outcome,
					  struct sm_elf **ret)
{
	const char *separator = strstr(path, SM_APK_SEPARATOR);
	SM_TRY(sm_elf_open(path, outcome, ret)); /* a binary_cache has such paths as folders */
	if (*outcome != SM_ELF_ABSENT || !separator)
		return NULL;

	SM_AUTO_FREE char *archive_path = strndup(path, (size_t)(separator - path));
	SM_TRY_ALLOC(archive_path);
	struct stat status;
	int fd = sm_open_regular(archive_path, &status);
	if (fd < 0)
		return NULL;
	SM_GUARD(discard_at) zip_t *archive = zip_fdopen(fd, 0, NULL);
	if (!archive) {
		close(fd);
		*outcome = SM_ELF_DAMAGED;
		return NULL;
	}
	zip_file_t *entry = zip_fopen(archive, separator + strlen(SM_APK_SEPARATOR), 0);
	if (!entry)
		return NULL;

	SM_AUTO_VEC struct sm_bytes bytes = { 0 };
	struct sm_error *err = read_entry(entry, &bytes);
	zip_fclose(entry);
	SM_TRY(err);
	if (bytes.count >= sizeof(Elf64_Ehdr))
		SM_TRY(sm_elf_open_image(path, sm_take(bytes.items), bytes.count, ret));
	*outcome = *ret ? SM_ELF_OPENED : SM_ELF_DAMAGED;
	return NULL;
}
