#include "input/live/environment.h"

#include "base/text.h"
#include <unistd.h>

static const struct setting {
	const char *name, *value;
	bool is_list;		  /* of options, in which the user's come last, and so win */
	const char *overruled_by; /* another variable with which the user has chosen */
} settings[] = {
	/* The wider --perf-basic-prof would leave a log in the working folder. */
	{ "NODE_OPTIONS", "--perf-basic-prof-only-functions --interpreted-frames-native-stack",
	  true },
	{ "PYTHONPERFSUPPORT", "1", .overruled_by = "PYTHON_PERF_JIT_SUPPORT" },
	/* A JVM before 17 has no DumpPerfMapAtExit, and must start all the same. */
	{ "JAVA_TOOL_OPTIONS",
	  "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
	  "-XX:+PreserveFramePointer -XX:+StartAttachListener",
	  true },
	{ "DOTNET_PerfMapEnabled", "3", .overruled_by = "COMPlus_PerfMapEnabled" },
};

void sm_environment_free(struct sm_environment *environment)
{
	sm_for_each(entry, environment)
		free(*entry);
	sm_vec_free(environment);
}

static bool applies(const struct setting *setting)
{
	return setting->is_list || (!getenv(setting->name) && !getenv(setting->overruled_by));
}

static bool is_replaced(const char *entry)
{
	for (const struct setting *at = settings; at < settings + SM_COUNT_OF(settings); at++)
		if (at->is_list && sm_starts_with(entry, at->name) &&
		    entry[strlen(at->name)] == '=')
			return true;
	return false;
}

/* Takes over `entry`, which is NULL if memory ran out. */
static struct sm_error *add(struct sm_environment *environment, char *entry)
{
	if (entry && sm_vec_push(environment, entry))
		return NULL;
	free(entry);
	return sm_error_no_memory();
}

struct sm_error *sm_environment_for_jit(struct sm_environment *ret)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (!is_replaced(*entry))
			SM_TRY(add(ret, strdup(*entry)));
	for (const struct setting *at = settings; at < settings + SM_COUNT_OF(settings); at++) {
		const char *own = getenv(at->name);
		if (applies(at))
			SM_TRY(add(ret, sm_format("%s=%s%s%s", at->name, at->value, own ? " " : "",
						  own ? own : "")));
	}
	SM_TRY_ALLOC(sm_vec_push(ret, NULL));
	return NULL;
}
