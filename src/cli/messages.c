#include "cli/messages.h"

#include "cli/cli.h"
#include "cli/interrupt.h"
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, REDRAW_MS = 100 };

static struct {
	bool wanted, drawn;
	enum sm_stage stage;
	int64_t drawn_at;
} bar;

static bool is_own_recording;

static void erase_bar(void)
{
	if (bar.drawn)
		fputs("\r\033[K", stderr);
	bar.drawn = false;
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list args)
{
	erase_bar();
	fputs("stackmill: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
}

int print_help(const char *text)
{
	return fputs(text, stdout) == EOF || fflush(stdout) ? EXIT_FAILED : EXIT_DONE;
}

int usage_error(const char *command, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	say(format, args);
	va_end(args);
	fprintf(stderr, "See `stackmill %s%s--help`.\n", command ? command : "",
		command ? " " : "");
	return EXIT_USAGE;
}

int failure(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	say(format, args);
	va_end(args);
	return EXIT_FAILED;
}

void notice(const char *text)
{
	erase_bar();
	fprintf(stderr, "stackmill: %s\n", text);
}

int library_error(struct sm_error *err)
{
	erase_bar();
	if (!err)
		return EXIT_DONE;
	enum sm_error_code code = sm_error_code(err);
	if (code != SM_ERROR_CANCELLED)
		failure("%s", sm_error_message(err));
	sm_error_free(err);
	return code == SM_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Each interval of a recording finds the same faults. */
static bool was_said_before(const char *message)
{
	static void *said;
	if (tfind(message, &said, compare_texts))
		return true;
	char *copy = strdup(message);
	if (copy && !tsearch(copy, &said, compare_texts))
		free(copy);
	return false;
}

static void print_warning(void *context, const char *message)
{
	(void)context;
	if (is_own_recording && was_said_before(message))
		return;
	erase_bar();
	fprintf(stderr, "stackmill: warning: %s\n", message);
}

static bool draw_bar(void *context, enum sm_stage stage, uint64_t done, uint64_t total)
{
	static const char *const names[] = {
		[SM_STAGE_READING] = "reading",
		[SM_STAGE_NAMING] = "naming ",
		[SM_STAGE_WRITING] = "writing",
	};
	(void)context;
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
	if (!bar.wanted || (bar.drawn && stage == bar.stage && now - bar.drawn_at < REDRAW_MS))
		return !was_interrupted();

	if (total) {
		double share = done < total ? (double)done / (double)total : 1;
		char cells[BAR_WIDTH + 1] = "";
		memset(cells, '#', (size_t)(share * BAR_WIDTH));
		fprintf(stderr, "\r%s [%-*s] %3.0f%%\033[K", names[stage], BAR_WIDTH, cells,
			100 * share);
	} else if (done) {
		fprintf(stderr, "\r%s %" PRIu64 " MB\033[K", names[stage], done / 1000000);
	} else {
		fprintf(stderr, "\r%s\033[K", names[stage]);
	}
	bar.drawn = true;
	bar.stage = stage;
	bar.drawn_at = now;
	return !was_interrupted();
}

struct sm_callbacks console_callbacks(bool quiet)
{
	const char *terminal = getenv("TERM");
	bar.wanted =
		!quiet && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
	return (struct sm_callbacks){ sizeof(struct sm_callbacks), NULL, print_warning, draw_bar };
}

void speak_for_own_recorder(void)
{
	is_own_recording = true;
}

static void print_truncations(const struct sm_profile *profile, uint64_t truncated)
{
	static const struct {
		enum sm_stat stat;
		const char *why, *why_if_own;
	} reasons[] = {
		{ SM_STAT_TRUNCATED_COPY_TOO_SMALL,
		  "stack copy too small; raise it, up to `perf record --call-graph dwarf,65528`",
		  "stack deeper than its copy, which --call-graph dwarf,65528 makes largest; frame pointers reach further" },
		{ SM_STAT_TRUNCATED_BINARY_MISSING,
		  "binary missing; --symfs DIR says where the recorded machine's files are",
		  "binary unreadable, or gone before it could be opened" },
		{ SM_STAT_TRUNCATED_NO_RULE,
		  "no unwind rule; build with -fasynchronous-unwind-tables, or install debug symbols" },
		{ SM_STAT_TRUNCATED_BAD_STACK,
		  "stack unreadable, as during an exec or a switch of stacks" },
		{ SM_STAT_TRUNCATED_UNSUPPORTED,
		  "registers of an unknown architecture; record with `perf record --call-graph fp`" },
		{ SM_STAT_TRUNCATED_DEPTH_LIMIT,
		  "call chain at the kernel's limit; raise `sysctl kernel.perf_event_max_stack`" },
	};
	const size_t reason_count = sizeof(reasons) / sizeof(*reasons);
	uint64_t total = 0;
	for (size_t i = 0; i < reason_count; i++)
		total += sm_profile_stat(profile, reasons[i].stat);
	for (size_t i = 0; i < reason_count; i++) {
		uint64_t count = sm_profile_stat(profile, reasons[i].stat);
		if (count)
			fprintf(stderr, "stackmill: %" PRIu64 " truncated%s: %s\n", count,
				total > truncated ? " before --focus and --ignore" : "",
				is_own_recording && reasons[i].why_if_own ? reasons[i].why_if_own
									  : reasons[i].why);
	}
}

void print_summary(const struct sm_profile *profile, bool named, const char *output, long parts)
{
	uint64_t samples = sm_profile_stat(profile, SM_STAT_SAMPLES);
	uint64_t truncated = sm_profile_stat(profile, SM_STAT_TRUNCATED_SAMPLES);
	uint64_t frames = sm_profile_stat(profile, SM_STAT_FRAMES);

	erase_bar();
	fputs("stackmill: wrote ", stderr);
	if (parts >= 0)
		fprintf(stderr, "%ld file%s in ", parts, parts == 1 ? "" : "s");
	fprintf(stderr, "%s: %" PRIu64 " sample%s, %" PRIu64 " lost", output, samples,
		samples == 1 ? "" : "s", sm_profile_stat(profile, SM_STAT_LOST_SAMPLES));
	if (truncated)
		fprintf(stderr, ", %" PRIu64 " truncated", truncated);
	if (named && frames)
		fprintf(stderr, ", %.1f%% of frames unnamed",
			100.0 * (double)sm_profile_stat(profile, SM_STAT_UNNAMED_FRAMES) /
				(double)frames);
	fputc('\n', stderr);
	if (truncated)
		print_truncations(profile, truncated);
}
