#include "base/text.h"
#include "pipeline/draft/setup.h"
#include "symbols/cache/entry.h"
#include "symbols/elf/module_layout.h"
#include "symbols/find/finder.h"
#include <stackmill/cache.h>
#include <stdio.h>
#include <unistd.h>

const char *sm_cache_default_dir(char *buffer, size_t size)
{
	/* A relative path there is to be ignored, says the XDG specification. */
	const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
	int length = base && *base == '/' ? snprintf(buffer, size, "%s/stackmill", base)
		     : home && *home	  ? snprintf(buffer, size, "%s/.cache/stackmill", home)
					  : -1;
	return length >= 0 && (size_t)length < size ? buffer : NULL;
}

static struct sm_error *check_dir(const char *dir)
{
	return dir && *dir ? NULL : sm_error_usage("no folder was given for the cache");
}

struct sm_error *sm_cache_list(const char *dir,
			       void (*visit)(void *context, const struct sm_cache_item *item),
			       void *context)
{
	SM_AUTO_VEC struct sm_cache_files files = { 0 };
	SM_TRY(check_dir(dir));
	SM_TRY(sm_cache_files(dir, &files));
	sm_for_each(file, &files) {
		if (!file->id_length)
			continue;
		char source[SM_CACHE_SOURCE_SIZE];
		file->name[file->id_length] = '\0';
		SM_AUTO_FREE char *path = sm_cache_path(dir, file->name);
		SM_TRY_ALLOC(path);
		sm_cache_entry_source(path, source);
		SM_AUTO_FREE char *printable = sm_format_printable("%s", source);
		SM_TRY_ALLOC(printable);
		visit(context, &(struct sm_cache_item){ file->name, printable, file->size,
							file->last_used.tv_sec });
	}
	return NULL;
}

struct sm_error *sm_cache_clear(const char *dir)
{
	SM_TRY(check_dir(dir));
	return sm_cache_evict(dir, 0);
}

/* As if a recording had named the file, so that the same DWARF is found as for one. */
static struct sm_error *find_binary(const char *path, const struct sm_elf *file,
				    const struct sm_search *search, struct sm_binary *ret)
{
	*ret = (struct sm_binary){ .role = file->header.e_type == ET_REL ? SM_BINARY_MODULE
									 : SM_BINARY_PROGRAM,
				   .name = path,
				   .build_id = file->build_id };
	char *absolute = realpath(path, NULL);
	if (!absolute)
		return sm_error_system(path, "open");
	SM_TRY(sm_binary_add_place(ret, (struct sm_place){ 0 }, absolute));
	SM_TRY(sm_binary_find(ret, search));
	if (ret->role == SM_BINARY_MODULE)
		sm_module_lay_out(ret->dwarf);
	return NULL;
}

struct sm_error *sm_cache_fill(const char *path, const struct sm_convert_opts *opts,
			       enum sm_cache_outcome *ret)
{
	SM_GUARD(sm_setup_free) struct sm_setup setup = { 0 };
	SM_TRY(sm_setup_init(opts, &setup));
	SM_TRY(check_dir(setup.opts.cache_dir));
	setup.search.symbols = SM_SYMBOLS_LINES;

	SM_GUARD(sm_elf_close_at) struct sm_elf *file = NULL;
	enum sm_elf_outcome outcome;
	if (access(path, R_OK))
		return sm_error_system(path, "open");
	SM_TRY(sm_elf_open(path, &outcome, &file));
	if (!file)
		return sm_error_bad_data(path, SM_NO_OFFSET,
					 "it is damaged, or is not an ELF file");
	*ret = SM_CACHE_NO_BUILD_ID;
	if (!*file->build_id)
		return NULL;

	SM_GUARD(sm_binary_free) struct sm_binary binary = { 0 };
	SM_TRY(find_binary(path, file, &setup.search, &binary));
	SM_GUARD(sm_line_source_free) struct sm_line_source lines = { &binary, &setup.search };
	*ret = SM_CACHE_NO_DWARF;
	return binary.dwarf ? sm_line_source_fill_cache(&lines, ret) : NULL;
}
