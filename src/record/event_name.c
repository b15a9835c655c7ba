#include "record/event_name.h"

#include "base/text.h"
#include <inttypes.h>

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static const char *const cache_names[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char *const cache_operations[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

/* Gives NULL unless it is one of the events that every kernel knows. */
static struct sm_error *usual_name(const struct sm_event *event, char **ret)
{
	/* On a hybrid CPU the upper half of these configurations names the kind of core. */
	uint32_t config = (uint32_t)event->config;
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	*ret = NULL;
	if (event->type == SM_TYPE_HARDWARE && config < SM_COUNT_OF(hardware_names))
		SM_TRY_ALLOC(*ret = strdup(hardware_names[config]));
	else if (event->type == SM_TYPE_SOFTWARE && event->config < SM_COUNT_OF(software_names))
		SM_TRY_ALLOC(*ret = strdup(software_names[config]));
	else if (event->type == SM_TYPE_CACHE && cache < SM_COUNT_OF(cache_names) &&
		 operation < SM_COUNT_OF(cache_operations) && result < 2)
		SM_TRY_ALLOC(*ret = sm_format("%s-%s", cache_names[cache],
					      cache_operations[operation][result]));
	return NULL;
}

static char *numbered_name(const struct sm_event *event)
{
	if (event->type == SM_TYPE_TRACEPOINT)
		return sm_format("tracepoint-%" PRIu64, event->config);
	if (event->type == SM_TYPE_RAW)
		return sm_format("r%" PRIx64, event->config);
	if (event->type == SM_TYPE_BREAKPOINT)
		return strdup("breakpoint");
	return sm_format("pmu%" PRIu32 "/config=%#" PRIx64 "/", event->type, event->config);
}

static struct sm_error *add_modifier(const struct sm_event *event, struct sm_text name, char **ret)
{
	bool no_user = sm_event_has(event, SM_ATTR_EXCLUDE_USER);
	bool no_kernel = sm_event_has(event, SM_ATTR_EXCLUDE_KERNEL);
	const char *modifier = no_user == no_kernel ? "" : no_user ? ":k" : ":u";
	SM_TRY_ALLOC(*ret = sm_format("%.*s%s", (int)name.length, name.chars, modifier));
	return NULL;
}

struct sm_error *sm_event_default_name(const struct sm_event *event, char **ret)
{
	SM_AUTO_FREE char *name = NULL;
	SM_TRY(usual_name(event, &name));
	SM_TRY_ALLOC(name || (name = numbered_name(event)));
	return add_modifier(event, sm_text_of(name), ret);
}

static bool sorts_before(struct sm_text a, struct sm_text b)
{
	int order = strncasecmp(a.chars, b.chars, SM_MIN(a.length, b.length));
	return order ? order < 0 : a.length < b.length;
}

/* Each line is "name,type,config". Several may fit, and then the first by name counts. */
static struct sm_text listed_name(const struct sm_event *event, const char *lines)
{
	struct sm_text best = { 0 };
	for (const char *line = lines; *line; line += strcspn(line, "\n"), line += *line == '\n') {
		struct sm_text name = { line, strcspn(line, ",\n") };
		char *rest = (char *)line + name.length;
		if (*rest != ',' || strtoull(rest + 1, &rest, 10) != event->type || *rest != ',')
			continue;
		bool fits = strtoull(rest + 1, NULL, 10) == event->config ||
			    sm_starts_with(line, "cs-etm,");
		if (fits && (!best.chars || sorts_before(name, best)))
			best = name;
	}
	return best;
}

struct sm_error *sm_event_simpleperf_name(const struct sm_event *event, const char *type_info,
					  char **ret)
{
	SM_AUTO_FREE char *usual = NULL;
	if (!type_info)
		SM_TRY(usual_name(event, &usual));
	struct sm_text name =
		usual ? sm_text_of(usual) : listed_name(event, type_info ? type_info : "");
	if (usual && strcmp(usual, "cycles") == 0)
		name = sm_text_of("cpu-cycles");
	if (usual && strcmp(usual, "branches") == 0)
		name = sm_text_of("branch-instructions");
	*ret = NULL;
	return name.chars ? add_modifier(event, name, ret) : NULL;
}

char *sm_event_family(const char *name)
{
	static const char *const cores[] = { "cpu_core/", "cpu_atom/", "cpu_lowpower/" };

	for (size_t i = 0; i < SM_COUNT_OF(cores); i++) {
		const char *inner = sm_starts_with(name, cores[i]) ? name + strlen(cores[i]) : "";
		const char *end = strchr(inner, '/');
		if (end)
			return sm_format("%.*s%s%s", (int)(end - inner), inner, end[1] ? ":" : "",
					 end + 1);
	}
	return strdup(name);
}
