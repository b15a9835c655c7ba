#include "cli/formats.h"

#include "cli/cli.h"
#include "cli/messages.h"
#include <string.h>

static const struct format {
	const char *name, *default_output;
	bool is_binary; /* even when it is not compressed */
	bool has_timeline;
} formats[] = {
	[SM_FORMAT_PPROF] = { "pprof", "profile.pb.gz", true },
	[SM_FORMAT_FOLDED] = { "folded", "-" },
	[SM_FORMAT_HTML] = { "html", "flame.html" },
	[SM_FORMAT_SVG] = { "svg", "flame.svg" },
	[SM_FORMAT_FIREFOX] = { "firefox", "profile.json.gz", false, true },
	[SM_FORMAT_SQLITE] = { "sqlite", "profile.db", true, true },
	{ 0 },
};

/* The first of each format is the one that is given to new files. */
static const struct ending {
	const char *text;
	enum sm_format format;
	bool uncompressed;
} endings[] = {
	{ ".pb.gz", SM_FORMAT_PPROF },	   { ".pprof", SM_FORMAT_PPROF },
	{ ".pb", SM_FORMAT_PPROF, true },  { ".folded", SM_FORMAT_FOLDED },
	{ ".html", SM_FORMAT_HTML },	   { ".svg", SM_FORMAT_SVG },
	{ ".json.gz", SM_FORMAT_FIREFOX }, { ".json", SM_FORMAT_FIREFOX, true },
	{ ".db", SM_FORMAT_SQLITE },	   { 0 },
};

static const struct ending *ending_of(const char *path)
{
	size_t length = strlen(path);
	for (const struct ending *ending = endings; ending->text; ending++)
		if (length >= strlen(ending->text) &&
		    strcmp(path + length - strlen(ending->text), ending->text) == 0)
			return ending;
	return NULL;
}

int choose_output(struct request *request)
{
	const struct format *format = formats;
	while (request->format && format->name && strcmp(format->name, request->format) != 0)
		format++;
	if (!format->name)
		return usage_error(
			request->command,
			"there is no format '%s'; the formats are pprof, folded, html, svg, firefox and sqlite",
			request->format);
	if (!request->output)
		request->output = request->convert.split ? "profiles" : format->default_output;

	const struct ending *ending = request->convert.split ? NULL : ending_of(request->output);
	if (!request->format && !ending && !request->convert.split &&
	    strchr(basename(request->output), '.'))
		return usage_error(
			request->command,
			"the ending of %s names no format; use .pb.gz, .pprof, .pb, .folded, .html, .svg, .json.gz, .json or .db, or give --to",
			request->output);
	request->write.format =
		ending && !request->format ? ending->format : (enum sm_format)(format - formats);
	request->write.uncompressed = ending && ending->uncompressed;
	return EXIT_DONE;
}

bool is_binary_format(const struct sm_write_opts *opts)
{
	return formats[opts->format].is_binary ||
	       (opts->format == SM_FORMAT_FIREFOX && !opts->uncompressed);
}

const char *ending_of_format(enum sm_format format)
{
	const struct ending *ending = endings;
	while (ending->format != format)
		ending++;
	return ending->text;
}

void prepare_for_format(enum sm_format format, struct sm_convert_opts *opts)
{
	opts->merge_threads = format == SM_FORMAT_PPROF;
	opts->timeline = formats[format].has_timeline;
}
