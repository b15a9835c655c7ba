#include "listing/sources.h"

#include "listing/source_search.h"

void sm_sources_free(struct sm_sources *sources)
{
	sm_for_each(entry, sources) {
		if (entry->file)
			sm_source_file_free(entry->file);
		free(entry->file);
	}
	sm_table_free(sources);
	sm_strings_free(&sources->paths);
}

struct sm_error *sm_sources_line(struct sm_sources *sources, uint32_t binary,
				 const struct sm_profile *profile,
				 const struct sm_location *location, uint32_t line,
				 struct sm_source_line *ret)
{
	const struct sm_function_key *function = sm_function_at(profile, location, line);
	*ret = (struct sm_source_line){
		sm_string_of(profile, function->name),
		.number = profile->lines.items[location->first_line + line].number
	};
	if (!function->source)
		return NULL;
	struct sm_source_key key = { binary };
	SM_TRY(sm_strings_intern(&sources->paths,
				 sm_strings_get(&profile->strings, function->source), &key.path));
	struct sm_source_entry *entry = sm_table_put(sources, &key);
	SM_TRY_ALLOC(entry && (entry->file || (entry->file = calloc(1, sizeof(*entry->file)))));
	entry->file->path = sm_strings_get(&sources->paths, key.path).chars;
	ret->file = entry->file;
	return NULL;
}
