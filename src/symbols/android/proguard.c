#include "symbols/android/proguard.h"

#include "base/file.h"
#include "base/text.h"

static const char arrow[] = " -> ";

struct parser {
	struct sm_proguard *map;
	sm_string class;
	const char *original_class;
	/* The latest entry. It is added late, because a comment on the next line can change it. */
	struct sm_proguard_name pending;
	struct sm_proguard_lines lines;
};

void sm_proguard_free(struct sm_proguard *map)
{
	sm_strings_free(&map->strings);
	sm_table_free(&map->names);
	sm_vec_free(&map->entries);
}

static struct sm_error *add_entry(struct sm_proguard *map, struct sm_proguard_name *method,
				  struct sm_proguard_entry entry)
{
	SM_TRY_ALLOC(map->entries.count < UINT32_MAX && sm_vec_push(&map->entries, entry));
	uint32_t plus_one = (uint32_t)map->entries.count;
	/* A class that is declared again starts afresh. */
	if (method->last_entry && method->declaration == map->declarations)
		map->entries.items[method->last_entry - 1].next = plus_one;
	else
		method->first_entry = plus_one;
	method->last_entry = plus_one;
	method->declaration = map->declarations;
	return NULL;
}

/* Without line numbers an overloaded name is ambiguous. The last is the outermost method. */
static struct sm_error *add_name(struct sm_proguard *map, struct sm_proguard_name name,
				 struct sm_proguard_lines lines)
{
	map->declarations += name.key.class && !name.key.method;
	if (!name.original)
		return NULL;
	struct sm_proguard_name *known = sm_table_put(&map->names, &name.key);
	SM_TRY_ALLOC(known);
	if (!known->original || !name.synthesized || !name.key.method) {
		known->original = name.original;
		known->synthesized = name.synthesized;
	}
	if (!name.key.method)
		return NULL;
	return add_entry(map, known, (struct sm_proguard_entry){ name.original, lines, 0 });
}

struct sm_error *sm_proguard_add_class(struct sm_proguard *map, struct sm_text class,
				       struct sm_text original)
{
	return sm_proguard_add_method(map, class, sm_text_of(""), original,
				      (struct sm_proguard_lines){ 0 });
}

struct sm_error *sm_proguard_add_method(struct sm_proguard *map, struct sm_text class,
					struct sm_text method, struct sm_text original,
					struct sm_proguard_lines lines)
{
	struct sm_proguard_name name = { 0 };
	SM_TRY(sm_strings_intern(&map->strings, class, &name.key.class));
	SM_TRY(sm_strings_intern(&map->strings, method, &name.key.method));
	SM_TRY(sm_strings_intern(&map->strings, original, &name.original));
	return name.key.class ? add_name(map, name, lines) : NULL;
}

static struct sm_error *flush(struct parser *parser)
{
	struct sm_proguard_name name = parser->pending;
	parser->pending = (struct sm_proguard_name){ 0 };
	return add_name(parser->map, name, parser->lines);
}

static struct sm_error *intern(struct parser *parser, const char *text, sm_string *ret)
{
	return sm_strings_intern(&parser->map->strings, sm_text_of(text), ret);
}

/* "original.Class -> short:" */
static struct sm_error *parse_class(struct parser *parser, const char *original, char *obfuscated)
{
	obfuscated[strcspn(obfuscated, ":")] = '\0';
	SM_TRY(intern(parser, obfuscated, &parser->class));
	parser->original_class = original;
	parser->pending.key.class = parser->class;
	return intern(parser, original, &parser->pending.original);
}

/* "FIRST:LAST" or "FIRST". Text that begins otherwise gives zeros. */
static void parse_range(const char *text, uint32_t *first, uint32_t *last)
{
	char *end;
	*first = (uint32_t)strtoul(text, &end, 10);
	*last = *end == ':' ? (uint32_t)strtoul(end + 1, NULL, 10) : *first;
}

/* "1:3:void name(int):10:12 -> short". A field has no parentheses. */
static struct sm_error *parse_member(struct parser *parser, char *original, const char *obfuscated)
{
	char *parameters = strrchr(original, '(');
	if (!parameters || !parser->class || !*obfuscated)
		return NULL;
	const char *source_range = strstr(parameters, "):");
	parse_range(original, &parser->lines.first, &parser->lines.last);
	parse_range(source_range ? source_range + 2 : "", &parser->lines.first_source,
		    &parser->lines.last_source);
	*parameters = '\0';
	const char *space = strrchr(original, ' '), *name = space ? space + 1 : original;
	const char *dot = strrchr(name, '.');
	if (dot && sm_starts_with(name, parser->original_class) &&
	    name + strlen(parser->original_class) == dot)
		name = dot + 1;
	parser->pending.key.class = parser->class;
	SM_TRY(intern(parser, obfuscated, &parser->pending.key.method));
	return intern(parser, name, &parser->pending.original);
}

static struct sm_error *load_file(struct sm_proguard *map, const char *path)
{
	SM_AUTO_VEC struct sm_bytes text = { 0 };
	struct parser parser = { .map = map };
	SM_TRY(sm_read_file(path, &text));

	char *line;
	for (size_t position = 0, number = 1; (line = sm_next_line(&text, &position)); number++) {
		line += strspn(line, " \t");
		if (*line == '#')
			parser.pending.synthesized |=
				strstr(line, "com.android.tools.r8.synthesized") != NULL;
		if (*line == '#' || !*line)
			continue;
		char *middle = strstr(line, arrow);
		if (!middle)
			return sm_error_bad_data(
				path, SM_NO_OFFSET,
				"line %zu has no '->', so this is not a ProGuard mapping", number);
		*middle = '\0';
		char *obfuscated = middle + strlen(arrow);
		SM_TRY(flush(&parser));
		SM_TRY(sm_ends_with(obfuscated, ":") ? parse_class(&parser, line, obfuscated)
						     : parse_member(&parser, line, obfuscated));
	}
	return flush(&parser);
}

struct sm_error *sm_proguard_load(struct sm_proguard *map, const char *const *paths)
{
	for (; paths && *paths; paths++)
		SM_TRY(load_file(map, *paths));
	return NULL;
}

struct sm_error *sm_proguard_retrace(const struct sm_proguard *map, struct sm_text name,
				     bool *synthesized, char **ret)
{
	*ret = NULL;
	*synthesized = false;
	const char *dot = memrchr(name.chars, '.', name.length);
	if (!dot)
		return NULL;
	struct sm_text class_name = { name.chars, (size_t)(dot - name.chars) };
	struct sm_text method_name = { dot + 1, name.length - class_name.length - 1 };
	struct sm_proguard_key key = { sm_strings_find(&map->strings, class_name), 0 };
	const struct sm_proguard_name *class = sm_table_find(&map->names, &key);
	if (!class)
		return NULL;

	key.method = sm_strings_find(&map->strings, method_name);
	const struct sm_proguard_name *method =
		key.method ? sm_table_find(&map->names, &key) : NULL;
	*synthesized = (method ? method : class)->synthesized;
	method_name = method ? sm_strings_get(&map->strings, method->original) : method_name;
	if (method && strchr(method_name.chars, '.'))
		*ret = strdup(method_name.chars);
	else
		*ret = sm_format("%s.%.*s", sm_strings_get(&map->strings, class->original).chars,
				 (int)method_name.length, method_name.chars);
	SM_TRY_ALLOC(*ret);
	return NULL;
}
