#include "pipeline/outputs.h"

#include "output/firefox/writer.h"
#include "output/flame/flame.h"
#include "output/folded/writer.h"
#include "output/pprof/writer.h"
#include "output/sqlite/writer.h"

#define ENDINGS(...)              \
	(const char *const[])     \
	{                         \
		__VA_ARGS__, NULL \
	}

/* clang-format off */
static const struct sm_output_format formats[] = {
	[SM_FORMAT_PPROF] = { sm_write_pprof, {
		"pprof", "for pprof and most other viewers",
		ENDINGS(".pb.gz", ".pprof", ".pb"), ".pb", "profile.pb.gz" } },
	[SM_FORMAT_FOLDED] = { sm_write_folded, {
		"folded", "a line of text for each stack",
		ENDINGS(".folded"), .is_text = true, .shows_threads = true } },
	[SM_FORMAT_HTML] = { sm_write_html, {
		"html", "an interactive flame graph",
		ENDINGS(".html"), NULL, "flame.html",
		.is_text = true, .shows_threads = true, .takes_baseline = true,
		.needs_activity = true } },
	[SM_FORMAT_SVG] = { sm_write_svg, {
		"svg", "a flame graph as a picture",
		ENDINGS(".svg"), NULL, "flame.svg",
		.is_text = true, .shows_threads = true, .takes_baseline = true } },
	[SM_FORMAT_FIREFOX] = { sm_write_firefox, {
		"firefox", "for the Firefox Profiler",
		ENDINGS(".json.gz", ".json"), ".json", "profile.json.gz",
		.is_text = true, .shows_threads = true, .needs_timeline = true } },
	[SM_FORMAT_SQLITE] = { sm_write_sqlite, {
		"sqlite", "a database",
		ENDINGS(".db"), NULL, "profile.db",
		.shows_threads = true, .needs_timeline = true } },
};
/* clang-format on */

struct sm_error *sm_find_output_format(enum sm_format format, const struct sm_output_format **ret)
{
	if ((unsigned)format >= SM_COUNT_OF(formats))
		return sm_error_usage("%d is not an output format", format);
	*ret = &formats[format];
	return NULL;
}

const struct sm_format_info *sm_format_info(enum sm_format format)
{
	return (unsigned)format < SM_COUNT_OF(formats) ? &formats[format].info : NULL;
}

struct sm_error *sm_prepare_for_format(enum sm_format format, struct sm_convert_opts *opts)
{
	const struct sm_output_format *output;
	SM_TRY(sm_find_output_format(format, &output));
	if (opts->size <= offsetof(struct sm_convert_opts, timeline))
		return sm_error_usage("the size of struct sm_convert_opts is not set");
	opts->merge_threads = !output->info.shows_threads;
	opts->timeline = output->info.needs_timeline;
	if (opts->size > offsetof(struct sm_convert_opts, activity))
		opts->activity = output->info.needs_activity;
	return NULL;
}
