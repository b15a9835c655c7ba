#include "cli/cli.h"
#include "cli/messages.h"
#include "cli/request.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* clang-format off */
static const char help[] =
	"usage: stackmill cache list|clear|fill [BINARY...] [OPTION...]\n"
	"\n"
	"The DWARF of a large binary is read once, into an index in $XDG_CACHE_HOME/stackmill (by\n"
	"default ~/.cache/stackmill). That folder holds up to $STACKMILL_CACHE_SIZE (default: 2G).\n"
	"\n"
	"actions:\n"
	"  list                   show the indexes, the most recently used first\n"
	"  clear                  remove them all\n"
	"  fill BINARY...         index programs, libraries or debug files ahead of time\n"
	"\n"
	"options of fill:\n"
	"  --symdir DIR           a folder to search for debug files by build id; may be repeated\n"
	"  --symfs DIR            a copy of another machine's files\n"
	GENERAL_HELP
	"\n"
	"examples:\n"
	"  stackmill cache fill build/server\n"
	"  stackmill cache fill /usr/bin/ceph-osd --symdir debug-files\n";
/* clang-format on */

static const struct flag own_flags[] = {
	{ "symdir", set_word, REQUEST(convert.symdirs), "a folder" },
	{ "symfs", set_text, REQUEST(convert.symfs), "a folder" },
	{ 0 },
};

static void print_item(void *context, const struct sm_cache_item *item)
{
	char used[sizeof("2000-01-01 00:00")] = "";
	struct tm local;
	bool *has_heading = context;
	if (!*has_heading)
		printf("%-40s %10s  %-16s  %s\n", "build id", "size", "last used", "made from");
	*has_heading = true;
	if (!localtime_r(&(time_t){ item->last_used }, &local) ||
	    !strftime(used, sizeof(used), "%Y-%m-%d %H:%M", &local))
		*used = '\0';
	printf("%-40s %7.1f MB  %-16s  %s\n", item->build_id, (double)item->bytes / 1e6, used,
	       *item->source ? item->source : "(damaged, or of another release)");
}

static int list(const struct request *request)
{
	bool has_heading = false;
	TRY(library_error(sm_cache_list(request->convert.cache_dir, print_item, &has_heading)));
	if (fflush(stdout))
		return failure("standard output: cannot write: %s", strerror(errno));
	if (!has_heading && !request->quiet)
		fputs("stackmill: the cache is empty\n", stderr);
	return EXIT_DONE;
}

static int fill_one(const struct request *request, const char *path)
{
	static const char *const reports[] = {
		[SM_CACHE_ADDED] = "is indexed",
		[SM_CACHE_PRESENT] = "was indexed already",
		[SM_CACHE_TOO_SMALL] = "is too small to need an index",
		[SM_CACHE_NO_BUILD_ID] = "has no build id; link it with -Wl,--build-id",
		[SM_CACHE_NO_DWARF] =
			"has no DWARF; give the folder of its debug file with --symdir",
	};
	enum sm_cache_outcome outcome;
	TRY(library_error(sm_cache_fill(path, &request->convert, &outcome)));
	if (outcome == SM_CACHE_NO_BUILD_ID || outcome == SM_CACHE_NO_DWARF)
		return failure("%s %s", path, reports[outcome]);
	if (!request->quiet)
		fprintf(stderr, "stackmill: %s %s\n", path, reports[outcome]);
	return EXIT_DONE;
}

static int fill(const struct request *request, int count, char **paths)
{
	int status = EXIT_DONE;
	for (int i = 0; i < count && (status == EXIT_DONE || request->convert.keep_going); i++)
		status = fill_one(request, paths[i]) == EXIT_DONE ? status : EXIT_FAILED;
	return status;
}

int run_cache(int argc, char **argv, struct request *request)
{
	const struct flag_group groups[] = { { own_flags, request },
					     { general_flags, request },
					     { 0 } };
	TRY(parse_flags(request->command, argc, argv, groups));
	if (request->wants_help)
		return print_help(help);
	const char *action = optind < argc ? argv[optind++] : "";
	bool fills = strcmp(action, "fill") == 0, lists = strcmp(action, "list") == 0;
	if (!fills && !lists && strcmp(action, "clear") != 0)
		return usage_error(request->command, "the action must be list, clear or fill");
	if (fills != (optind < argc))
		return usage_error(request->command, "%s takes %s", action,
				   fills ? "one or more binaries" : "no files");
	if (!request->convert.cache_dir)
		return failure("there is no cache: %s",
			       request->convert.cache_size
				       ? "neither XDG_CACHE_HOME nor HOME is set"
				       : "STACKMILL_CACHE_SIZE is 0");
	if (fills)
		return fill(request, argc - optind, argv + optind);
	return lists ? list(request) : library_error(sm_cache_clear(request->convert.cache_dir));
}
