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

static char *base_name(const struct sm_event *event)
{
	/* On a hybrid CPU the upper half of these configurations names the kind of core. */
	uint32_t config = (uint32_t)event->config;
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	if (event->type == SM_TYPE_HARDWARE && config < SM_COUNT_OF(hardware_names))
		return strdup(hardware_names[config]);
	if (event->type == SM_TYPE_SOFTWARE && event->config < SM_COUNT_OF(software_names))
		return strdup(software_names[config]);
	if (event->type == SM_TYPE_CACHE && cache < SM_COUNT_OF(cache_names) &&
	    operation < SM_COUNT_OF(cache_operations) && result < 2)
		return sm_format("%s-%s", cache_names[cache], cache_operations[operation][result]);
	if (event->type == SM_TYPE_TRACEPOINT)
		return sm_format("tracepoint-%" PRIu64, event->config);
	if (event->type == SM_TYPE_RAW)
		return sm_format("r%" PRIx64, event->config);
	if (event->type == SM_TYPE_BREAKPOINT)
		return strdup("breakpoint");
	return sm_format("pmu%" PRIu32 "/config=%#" PRIx64 "/", event->type, event->config);
}

char *sm_event_default_name(const struct sm_event *event)
{
	bool no_user = sm_event_has(event, SM_ATTR_EXCLUDE_USER);
	bool no_kernel = sm_event_has(event, SM_ATTR_EXCLUDE_KERNEL);
	const char *modifier = no_user == no_kernel ? "" : no_user ? ":k" : ":u";
	SM_AUTO_FREE char *name = base_name(event);
	return name ? sm_format("%s%s", name, modifier) : NULL;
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
