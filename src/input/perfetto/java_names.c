#include "input/perfetto/java_names.h"

#include "base/text.h"

enum { UIDS_PER_USER = 100000 };

/* Apps of the system image, whose paths do not name their package. */
static const struct {
	const char *mark, *package;
} system_apps[] = {
	{ "/SystemUIGoogle.apk", "com.android.systemui" },
	{ "/Phonesky.apk", "com.android.vending" },
	{ "/Maps/Maps.apk", "com.google.android.apps.maps" },
	{ "/NexusLauncherRelease.apk", "com.google.android.apps.nexuslauncher" },
	{ "/Photos/Photos.apk", "com.google.android.apps.photos" },
	{ "/WellbeingPrebuilt.apk", "com.google.android.apps.wellbeing" },
	{ "/PrebuiltGmail.apk", "com.google.android.gm" },
	{ "/Velvet.apk", "com.google.android.googlequicksearchbox" },
	{ "/LatinIMEGooglePrebuilt.apk", "com.google.android.inputmethod.latin" },
	{ "/PrebuiltBugle.apk", "com.google.android.apps.messaging" },
	{ "DevicePersonalizationPrebuilt", "com.google.android.as" },
	{ "MatchMaker", "com.google.android.as" },
	{ "DeviceIntelligenceNetworkPrebuilt", "com.google.android.as.oss" },
	{ "SettingsIntelligenceGooglePrebuilt", "com.google.android.settings.intelligence" },
	{ "PrebuiltGmsCore", "com.google.android.gms" },
	{ "/com.google.android.gms/", "com.google.android.gms" },
};

static struct sm_error *load_map(struct sm_trace *trace, struct sm_text package_name,
				 const char *const *paths)
{
	sm_string key;
	SM_TRY(sm_strings_intern(&trace->strings, package_name, &key));
	struct sm_trace_package *package = sm_table_put(&trace->packages, &key);
	SM_TRY_ALLOC(package);
	return sm_proguard_load(&package->map, paths);
}

struct sm_error *sm_trace_load_maps(struct sm_trace *trace, const struct sm_convert_opts *opts)
{
	for (const char *const *entry = opts->package_mappings; entry && *entry; entry++) {
		const char *equals = strchr(*entry, '=');
		if (!equals)
			return sm_error_usage("the mapping '%s' is not PACKAGE=FILE", *entry);
		SM_TRY(load_map(trace, (struct sm_text){ *entry, (size_t)(equals - *entry) },
				(const char *[]){ equals + 1, NULL }));
	}
	return opts->proguard_mappings ? load_map(trace, sm_text_of(""), opts->proguard_mappings)
				       : NULL;
}

static const struct sm_proguard *map_of(const struct sm_trace *trace, sm_string package)
{
	const struct sm_trace_package *found = sm_table_find(&trace->packages, &package);
	return found ? &found->map : NULL;
}

sm_string sm_trace_package_of_uid(const struct sm_trace *trace, uint32_t uid)
{
	sm_string found = 0;
	if (uid == SM_NO_ID || !trace->packages.count)
		return 0;
	/* Packages can share a uid. */
	sm_for_each(package, &trace->installed)
		if (package->uid == uid % UIDS_PER_USER && (!found || map_of(trace, package->name)))
			found = package->name;
	return found;
}

/* "/data/app/[~~RANDOM/]PACKAGE-RANDOM/...", perhaps inside the name of a copy in memory. */
static struct sm_text package_in_path(const char *path)
{
	static const char folder[] = "/data/app/";
	const char *name = strstr(path, folder);
	if (!name) {
		for (size_t i = 0; i < SM_COUNT_OF(system_apps); i++)
			if (strstr(path, system_apps[i].mark))
				return sm_text_of(system_apps[i].package);
		return sm_text_of("");
	}
	name += strlen(folder);
	if (*name == '~' && strchr(name, '/'))
		name = strchr(name, '/') + 1;
	size_t length = strcspn(name, "-/");
	return (struct sm_text){ name, name[length] == '-' ? length : 0 };
}

/* The map that knows `class`, or NULL. */
static const struct sm_proguard *choose_map(const struct sm_trace *trace,
					    struct sm_java_scope scope, struct sm_text class,
					    bool in_graph)
{
	const char *path = sm_trace_string(trace, scope.path);
	struct sm_text named = package_in_path(path);
	sm_string package = named.length ? sm_strings_find(&trace->strings, named) : scope.package;
	const struct sm_proguard *preferred[] = { map_of(trace, package), map_of(trace, 0) };
	for (size_t i = 0; i < SM_COUNT_OF(preferred); i++)
		if (preferred[i] && sm_proguard_class(preferred[i], class))
			return preferred[i];

	/* JIT code does not say where it came from, and neither do the classes of old graphs. */
	bool any_will_do =
		sm_starts_with(path, "/memfd:") || (in_graph && !named.length && !package);
	for (size_t i = any_will_do ? trace->packages.count : 0; i--;)
		if (sm_proguard_class(&trace->packages.items[i].map, class))
			return &trace->packages.items[i].map;
	return NULL;
}

/* Replaces `part` of `name`. */
static struct sm_error *splice(struct sm_trace *trace, struct sm_text name, struct sm_text part,
			       const char *replacement, sm_string *ret)
{
	SM_AUTO_FREE char *text = sm_format("%.*s%s%s", (int)(part.chars - name.chars), name.chars,
					    replacement, part.chars + part.length);
	SM_TRY_ALLOC(text);
	return sm_trace_intern(trace, text, ret);
}

struct sm_error *sm_trace_retrace_method(struct sm_trace *trace, struct sm_java_scope scope,
					 sm_string name, uint32_t line, struct sm_java_frames *ret)
{
	struct sm_text text = sm_strings_get(&trace->strings, name);
	const char *dot = trace->packages.count ? strrchr(text.chars, '.') : NULL;
	struct sm_text class = { text.chars, dot ? (size_t)(dot - text.chars) : 0 };
	const struct sm_proguard *map = dot ? choose_map(trace, scope, class, false) : NULL;
	if (!map)
		return NULL;
	size_t known = ret->count;
	SM_TRY(sm_proguard_expand(map, text, line, &trace->strings, ret));
	if (ret->count > known || map != map_of(trace, 0))
		return NULL;

	/* A mapping file may leave out a method that kept its name. */
	struct sm_java_frame frame = { .line = line };
	SM_TRY(splice(trace, text, class, sm_proguard_class(map, class), &frame.name));
	SM_TRY_ALLOC(sm_vec_push(ret, frame));
	return NULL;
}

struct sm_error *sm_trace_retrace_class(struct sm_trace *trace, struct sm_java_scope scope,
					sm_string name, sm_string *ret)
{
	static const char of_class[] = "java.lang.Class<";
	struct sm_text text = sm_strings_get(&trace->strings, name), class = text;
	class.chars += sm_starts_with(text.chars, of_class) ? strlen(of_class) : 0;
	class.length = strcspn(class.chars, "[>");
	const struct sm_proguard *map = choose_map(trace, scope, class, true);
	*ret = name;
	return map ? splice(trace, text, class, sm_proguard_class(map, class), ret) : NULL;
}
