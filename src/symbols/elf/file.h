/* One open ELF file. A handle is for one thread at a time. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "profile/code.h"
#include "record/abi.h"
#include <gelf.h>
#include <sys/stat.h>

struct sm_elf {
	Elf *elf;
	char *path;
	void *image;		  /* what `elf` reads, if that is not a file */
	size_t mapping_size;	  /* if `image` is a mapping */
	struct sm_bundle *bundle; /* of the recording that it was found for */
	GElf_Ehdr header;
	char build_id[2 * SM_BUILD_ID_SIZE + 1]; /* empty if it has none */
	struct stat status;
	uint32_t inode_generation; /* 0 if the file system does not tell */
	bool is_mapped;
	bool has_code; /* false for a file that holds only debug information */
};

enum sm_elf_outcome {
	SM_ELF_OPENED,
	SM_ELF_ABSENT, /* or unreadable, or no regular file */
	SM_ELF_DAMAGED,
};

/* `ret` is NULL unless the outcome is SM_ELF_OPENED. */
struct sm_error *sm_elf_open(const char *path, enum sm_elf_outcome *outcome, struct sm_elf **ret);

/* Takes over `image`, which came from malloc(). `ret` is NULL if it is not ELF. */
struct sm_error *sm_elf_open_image(const char *name, void *image, size_t size, struct sm_elf **ret);
/* The same for one from mmap(). */
struct sm_error *sm_elf_open_mapping(const char *name, void *mapping, size_t size,
				     struct sm_elf **ret);

/* Accepts NULL. */
void sm_elf_close(struct sm_elf *file);

static inline void sm_elf_close_at(struct sm_elf **file)
{
	sm_elf_close(*file);
}

/* Recordings cut long ids, and pad short ones with zeros or drop their own. Both are in hex. */
bool sm_build_ids_equal(const char *a, const char *b);

/* Finds the build id among ELF notes, and leaves `ret` alone if there is none. */
void sm_build_id_from_notes(const uint8_t *notes, size_t size, char *ret);

static inline bool sm_elf_is_swapped(const struct sm_elf *file)
{
	return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != SM_HOST_IS_BIG_ENDIAN;
}

static inline bool sm_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino && a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

/* These two return a path to free, or NULL without memory. The folder has its links resolved. */
char *sm_elf_folder(const struct sm_elf *file);
char *sm_path_from(const char *folder, const char *path); /* which may be absolute */

/* Empty if it cannot be read. */
const char *sm_elf_section_name(const struct sm_elf *file, const GElf_Shdr *header);

/* These give NULL if there is no such section with contents. `file` may be NULL. */
Elf_Scn *sm_elf_section(const struct sm_elf *file, const char *name, GElf_Shdr *header);
Elf_Scn *sm_elf_section_of_type(const struct sm_elf *file, uint32_t type, GElf_Shdr *header);
/* Also finds .debug_info under its older compressed name, .zdebug_info. */
Elf_Scn *sm_elf_debug_section(const struct sm_elf *file, const char *name, GElf_Shdr *header);

/* The file into which dwz moved the DWARF that several binaries share. */
struct sm_elf_supplement {
	const char *path;
	char id[2 * SM_BUILD_ID_SIZE + 1]; /* which serves as its build id; empty for damage */
	bool is_this_file;
};

/* False if the file neither has nor is one. */
bool sm_elf_read_supplement(const struct sm_elf *file, struct sm_elf_supplement *ret);

/* The address that symbols and debug information use for a position in a mapping of the file. */
bool sm_elf_address(const struct sm_elf *file, const struct sm_mapping_key *mapping,
		    uint64_t position, uint64_t *ret);
