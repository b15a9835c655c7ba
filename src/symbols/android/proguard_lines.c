/* Retracing with line numbers, which tell overloads apart and undo R8's inlining. */
#include "base/text.h"
#include "symbols/android/proguard.h"

struct retracing {
	const struct sm_proguard *map;
	const char *class;
	struct sm_strings *strings;
};

const char *sm_proguard_class(const struct sm_proguard *map, struct sm_text class)
{
	struct sm_proguard_key key = { sm_strings_find(&map->strings, class), 0 };
	const struct sm_proguard_name *name = sm_table_find(&map->names, &key);
	return name ? sm_strings_get(&map->strings, name->original).chars : NULL;
}

static const struct sm_proguard_entry *entry_at(const struct sm_proguard *map, uint32_t plus_one)
{
	return plus_one ? &map->entries.items[plus_one - 1] : NULL;
}

/* NULL for the method that really was on the stack. */
static const struct sm_proguard_entry *inlined_into(const struct sm_proguard *map,
						    const struct sm_proguard_entry *entry)
{
	const struct sm_proguard_entry *next = entry_at(map, entry->next);
	bool is_chain = next && entry->lines.last && next->lines.first == entry->lines.first &&
			next->lines.last == entry->lines.last;
	/* A caller gives the one line of its call. Overloads can share a range, but give none. */
	return is_chain && next->lines.first_source ? next : NULL;
}

static struct sm_error *full_name(struct retracing self, const struct sm_proguard_entry *entry,
				  sm_string *ret)
{
	struct sm_text method = sm_strings_get(&self.map->strings, entry->original);
	if (strchr(method.chars, '.'))
		return sm_strings_intern(self.strings, method, ret);
	SM_AUTO_FREE char *name = sm_format("%s.%s", self.class, method.chars);
	SM_TRY_ALLOC(name);
	return sm_strings_intern(self.strings, sm_text_of(name), ret);
}

static bool covers(const struct sm_proguard_entry *entry, uint32_t line)
{
	return line && line >= entry->lines.first && line <= entry->lines.last;
}

static uint32_t source_line(struct sm_proguard_lines lines, uint32_t line)
{
	if (!lines.first_source)
		return line;
	return lines.first_source +
	       (lines.last_source > lines.first_source ? line - lines.first : 0);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The outermost methods of all ranges, or of those that cover `line` if it is not 0. */
static struct sm_error *join_candidates(struct retracing self,
					const struct sm_proguard_entry *entry, uint32_t line,
					sm_string *ret)
{
	SM_AUTO_VEC SM_VEC(const char *) names = { 0 };
	for (; entry; entry = entry_at(self.map, entry->next)) {
		if (inlined_into(self.map, entry) || (line && !covers(entry, line)))
			continue;
		SM_TRY(full_name(self, entry, ret));
		SM_TRY_ALLOC(sm_vec_push(&names, sm_strings_get(self.strings, *ret).chars));
	}
	sm_vec_sort(&names, compare_names);

	SM_AUTO_VEC struct sm_bytes joined = { 0 };
	for (size_t i = 0; i < names.count; i++)
		if (!i || names.items[i] != names.items[i - 1])
			SM_TRY_ALLOC(
				(!i || sm_vec_append(&joined, " | ", 3)) &&
				sm_vec_append(&joined, names.items[i], strlen(names.items[i])));
	return sm_strings_intern(self.strings,
				 (struct sm_text){ (const char *)joined.items, joined.count }, ret);
}

struct sm_error *sm_proguard_expand(const struct sm_proguard *map, struct sm_text name,
				    uint32_t line, struct sm_strings *strings,
				    struct sm_java_frames *ret)
{
	const char *dot = memrchr(name.chars, '.', name.length);
	if (!dot)
		return NULL;
	struct sm_text class = { name.chars, (size_t)(dot - name.chars) };
	struct sm_text method = { dot + 1, name.length - class.length - 1 };
	struct sm_proguard_key key = { sm_strings_find(&map->strings, class),
				       sm_strings_find(&map->strings, method) };
	const struct sm_proguard_name *listed =
		key.method ? sm_table_find(&map->names, &key) : NULL;
	struct retracing self = { map, sm_proguard_class(map, class), strings };
	if (!listed || !self.class)
		return NULL;

	const struct sm_proguard_entry *first = entry_at(map, listed->first_entry), *entry = first;
	while (entry && !covers(entry, line))
		entry = entry_at(map, entry->next);
	struct sm_java_frame frame;
	for (; entry && inlined_into(map, entry); entry = inlined_into(map, entry)) {
		frame.line = source_line(entry->lines, line);
		SM_TRY(full_name(self, entry, &frame.name));
		SM_TRY_ALLOC(sm_vec_push(ret, frame));
	}
	frame.line = entry ? source_line(entry->lines, line) : line;
	SM_TRY(join_candidates(self, first, entry ? line : 0, &frame.name));
	SM_TRY_ALLOC(sm_vec_push(ret, frame));
	return NULL;
}
