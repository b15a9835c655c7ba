#include "profile/captions.h"

#include "profile/diagnosis.h"

/* Every Android app is a fork of one program, so that its main file says nothing about it. */
static bool is_android_runtime(const char *name)
{
	static const char *const endings[] = { ".oat", ".odex", ".vdex", ".art", ".apk", ".jar" };
	for (size_t i = 0; i < SM_COUNT_OF(endings); i++)
		if (sm_ends_with(name, endings[i]))
			return true;
	return sm_starts_with(name, "app_process");
}

/* Keeps `*ret` if no sample has the name of a process or a thread. */
static struct sm_error *find_busiest(const struct sm_profile *profile, const char **ret)
{
	SM_AUTO_FREE uint64_t *by_name =
		sm_new_array(sm_strings_count(&profile->strings), sizeof(*by_name));
	SM_TRY_ALLOC(by_name);
	uint64_t most = 0;
	for (size_t id = 0; id < profile->samples.count; id++) {
		sm_string name = sm_thread_of(profile, id)->process_name;
		if (!name)
			name = profile->contexts.items[profile->samples.items[id].context]
				       .key.thread_name;
		by_name[name] += sm_sample_count_of(profile, id);
		if (name && by_name[name] > most) {
			most = by_name[name];
			*ret = sm_string_of(profile, name);
		}
	}
	return NULL;
}

struct sm_error *sm_choose_title(const struct sm_profile *profile, const char *given,
				 const char **ret)
{
	*ret = given ? given : sm_profile_title(profile);
	if (given)
		return NULL;
	if (sm_starts_with(*ret, "[kernel.kallsyms]"))
		*ret = "Kernel";
	bool says_nothing =
		is_android_runtime(*ret) || (!profile->main_mapping && !profile->process_name);
	return says_nothing ? find_busiest(profile, ret) : NULL;
}

const char *sm_binary_caption(const struct sm_profile *profile, uint32_t file)
{
	static const char kernel[] = "[kernel.kallsyms]";
	const char *path = sm_string_of(profile, profile->files.items[file].key.path);
	return sm_starts_with(path, kernel) ? kernel : path;
}
