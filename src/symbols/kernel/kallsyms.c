#include "symbols/kernel/kallsyms.h"

#include "base/file.h"

/* The file gives no sizes. No function is longer than this, but the gap after one can be. */
enum { LONGEST_FUNCTION = 1 << 20 };

void sm_kallsyms_free(struct sm_kallsyms *kallsyms)
{
	sm_for_each(module, &kallsyms->modules)
		sm_vec_free(&module->symbols);
	sm_vec_free(&kallsyms->modules);
	sm_vec_free(&kallsyms->image);
	sm_vec_free(&kallsyms->text);
}

const struct sm_symbol_table *sm_kallsyms_module(const struct sm_kallsyms *kallsyms,
						 const char *name)
{
	for (size_t i = kallsyms->modules.count; i--;)
		if (strcmp(kallsyms->modules.items[i].name, name) == 0)
			return &kallsyms->modules.items[i].symbols;
	return NULL;
}

static struct sm_error *table_of(struct sm_kallsyms *kallsyms, char *tag,
				 struct sm_symbol_table **ret)
{
	tag += strspn(tag, " \t");
	*ret = &kallsyms->image;
	if (*tag++ != '[')
		return NULL;
	tag[strcspn(tag, "]")] = '\0';
	*ret = (struct sm_symbol_table *)sm_kallsyms_module(kallsyms, tag);
	if (*ret)
		return NULL;
	SM_TRY_ALLOC(sm_vec_push(&kallsyms->modules, (struct sm_kallsyms_module){ .name = tag }));
	*ret = &sm_vec_last(&kallsyms->modules)->symbols;
	return NULL;
}

/* Returns whether the symbol marks the end of code, rather than any code. */
static bool note_landmark(struct sm_kallsyms *kallsyms, const char *name, uint64_t address)
{
	if (name[0] != '_' || name[1] == '_')
		return false;
	if (strcmp(name, "_text") == 0)
		kallsyms->text_start = address;
	else if (strcmp(name, "_stext") == 0)
		kallsyms->stext = address;
	else if (strcmp(name, "_edata") == 0)
		kallsyms->edata = address;
	else if (strcmp(name, "_etext") == 0)
		kallsyms->etext = address;
	return strcmp(name, "_etext") == 0 || strcmp(name, "_einittext") == 0;
}

static struct sm_error *parse_line(struct sm_kallsyms *kallsyms, char *line, uint32_t number)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);
	rest += strspn(rest, " \t");
	if (!address || !rest[0] || (rest[1] != ' ' && rest[1] != '\t'))
		return NULL;
	bool is_code = strchr("tTwW", rest[0]);
	char *name = rest + 1 + strspn(rest + 1, " \t"), *tag = name + strcspn(name, " \t");
	if (*tag)
		*tag++ = '\0';

	struct sm_symbol_table *table;
	SM_TRY(table_of(kallsyms, tag, &table));
	if (table == &kallsyms->image && note_landmark(kallsyms, name, address)) {
		is_code = false;
	} else if (!is_code || name[0] == '$') {
		return NULL;
	}
	/* perf shows the last of several names for one address. */
	struct sm_symbol symbol = { address,
				    is_code ? sm_saturating_add(address, LONGEST_FUNCTION)
					    : address,
				    name, is_code ? number : 0, .unsized = true };
	if (table->count && sm_vec_last(table)->start == address && is_code)
		table->count--;
	SM_TRY_ALLOC(sm_vec_push(table, symbol));
	return NULL;
}

struct sm_error *sm_kallsyms_copy_text(struct sm_kallsyms *kallsyms, const struct sm_bytes *text)
{
	SM_TRY_ALLOC(sm_vec_append(&kallsyms->text, text->items, text->count) &&
		     sm_vec_push(&kallsyms->text, 0));
	kallsyms->text.count--;
	return NULL;
}

struct sm_error *sm_kallsyms_parse(struct sm_kallsyms *kallsyms)
{
	char *line;
	uint32_t number = 0;
	for (size_t position = 0; (line = sm_next_line(&kallsyms->text, &position));)
		SM_TRY(parse_line(kallsyms, line, ++number));
	sm_symbol_table_finish(&kallsyms->image);
	sm_for_each(module, &kallsyms->modules)
		sm_symbol_table_finish(&module->symbols);
	return NULL;
}
