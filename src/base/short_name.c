#include "base/short_name.h"

enum { MOST_BRACKETS = 64 };

/* How much stays between brackets. */
struct level {
	size_t depth; /* of arguments */
	bool has_modules;
};

static const struct level levels[] = {
	{ 3, true }, { 2, true }, { 1, true }, { 0, true }, { 0, false }
};

static bool has_before(struct sm_text name, size_t at, const char *text)
{
	size_t length = strlen(text);
	return name.chars && at >= length && memcmp(name.chars + at - length, text, length) == 0;
}

/* 1 for an angle bracket that opens, -1 for one that closes, and 0 for a sign or anything else. */
static int bracket_at(struct sm_text name, size_t at)
{
	char character = name.chars[at];
	if ((character != '<' && character != '>') || has_before(name, at, "operator"))
		return 0;
	if (character == '<')
		return !has_before(name, at, "operator<");
	return has_before(name, at, "-") || has_before(name, at, "operator>") ||
			       has_before(name, at, "operator<=")
		       ? 0
		       : -1;
}

/* Rust also brackets a type in a path, as in <Vec<T> as Drop>::drop or slice::<impl [T]>::sort. */
static bool opens_arguments(struct sm_text name, size_t at)
{
	static const char impl[] = "<impl ";
	return at && !strchr("<&*(.", name.chars[at - 1]) &&
	       (name.length - at < strlen(impl) ||
		memcmp(name.chars + at, impl, strlen(impl)) != 0);
}

static bool is_letter(uint8_t character)
{
	return (character | 0x20) - (unsigned)'a' < 26 || character - (unsigned)'0' < 10 ||
	       character == '_';
}

/* Takes back a "module::" that was put last. */
static void drop_module(struct sm_packer *out)
{
	struct sm_text made = { (const char *)out->bytes.items, out->bytes.count };
	if (!has_before(made, made.length, "::"))
		return;
	size_t start = made.length - 2;
	while (start && is_letter(out->bytes.items[start - 1]))
		start--;
	out->bytes.count = start < made.length - 2 ? start : made.length;
}

/* Returns false if the brackets do not pair. */
static bool put_to_level(struct sm_packer *out, struct sm_text name, struct level level)
{
	bool is_arguments[MOST_BRACKETS];
	size_t open = 0, depth = 0,
	       hidden = 0; /* brackets: shown, those of arguments, and not shown */
	for (size_t at = 0; at < name.length; at++) {
		int bracket = bracket_at(name, at);
		if (hidden && (hidden += (size_t)bracket))
			continue;
		sm_pack(out, name.chars + at, 1);
		if (open && !level.has_modules)
			drop_module(out);
		if (bracket < 0 ? !open : open == MOST_BRACKETS)
			return false;
		if (bracket < 0)
			depth -= is_arguments[--open];
		if (bracket > 0 && (is_arguments[open++] = opens_arguments(name, at)) &&
		    ++depth > level.depth) {
			sm_put(out, "\u2026");
			hidden = 1;
		}
	}
	return !open;
}

/* Where the scope after `from` begins, or 0 if only the function's own name follows. */
static size_t next_scope(struct sm_text name, size_t from)
{
	size_t open = 0;
	for (size_t at = from; at < name.length; at++) {
		/* What has no name of its own goes by the function that it is in. */
		bool is_named = !strchr("<{", name.chars[at]) && !has_before(name, at, "}::");
		if (at > from && !open && is_named && has_before(name, at, "::"))
			return at;
		open += (size_t)bracket_at(name, at);
	}
	return 0;
}

static void put_inner_scopes(struct sm_packer *out, struct sm_text name, size_t width)
{
	enum { MARK_WIDTH = 3 };

	size_t start = 0, count = sm_character_count(name);
	for (size_t next;
	     count + (start ? MARK_WIDTH : 0) > width && (next = next_scope(name, start));
	     start = next)
		count -= sm_character_count((struct sm_text){ name.chars + start, next - start });
	sm_put(out, start ? "\u2026::" : "");
	sm_pack(out, name.chars + start, name.length - start);
}

void sm_put_short_name(struct sm_packer *out, struct sm_text name, size_t width)
{
	SM_GUARD(sm_packer_free) struct sm_packer made = { 0 };
	struct sm_text shorter = name;
	for (size_t i = 0; i < SM_COUNT_OF(levels) && sm_character_count(shorter) > width; i++) {
		made.bytes.count = 0;
		shorter = put_to_level(&made, name, levels[i]) && !made.failed
				  ? (struct sm_text){ (const char *)made.bytes.items,
						      made.bytes.count }
				  : name;
	}
	out->failed |= made.failed;
	put_inner_scopes(out, shorter, width);
}
