#include "input/folded/reader.h"

#include "base/callbacks.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/lines.h"
#include <inttypes.h>

enum { LINES_PER_UPDATE = 1 << 14, QUOTED = 60 };

struct reader {
	struct sm_lines lines;
	struct sm_builder *builder;
	struct sm_profile *profile;
	uint32_t mapping, context, column;
	uint64_t sum;
	struct sm_ids by_name; /* a location, plus one */
	struct sm_ids frames;
};

struct amount {
	uint64_t value;
	unsigned decimals;
};

static void free_reader(struct reader *self)
{
	sm_lines_free(&self->lines);
	sm_vec_free(&self->by_name);
	sm_vec_free(&self->frames);
}

/* Not strtod(): that depends on the locale, and rounds large counts. */
static bool parse_amount(const char *text, struct amount *ret)
{
	static const char digits[] = "0123456789";
	size_t whole = strspn(text, digits),
	       fraction = text[whole] == '.' ? strspn(text + whole + 1, digits) : 0;
	char *end = (char *)text + whole + (text[whole] == '.') + fraction;
	long exponent = (*end == 'e' || *end == 'E') && end[1] ? strtol(end + 1, &end, 10) : 0;
	if (*end || !(whole + fraction) || exponent < -400 || exponent > 400)
		return false;

	/* The digit at index `i` is worth 10 to the power of `point - 1 - i`. */
	long point = (long)whole + exponent, count = (long)(whole + fraction);
	long kept = SM_MIN(count, point + SM_MOST_DECIMALS);
	bool rounds_up = kept >= 0 && kept < count && text[kept + (kept >= (long)whole)] >= '5';
	while (!rounds_up && kept > SM_MAX(point, 0L) &&
	       text[kept - 1 + (kept > (long)whole)] == '0')
		kept--;
	*ret = (struct amount){ 0, (unsigned)SM_MAX(kept - point, 0L) };
	for (long i = 0; i < SM_MAX(kept, point); i++) {
		uint64_t digit = i < count ? (uint64_t)(text[i + (i >= (long)whole)] - '0') : 0;
		bool overflows = __builtin_mul_overflow(ret->value, 10, &ret->value);
		ret->value = overflows ? UINT64_MAX : sm_saturating_add(ret->value, digit);
	}
	ret->value = sm_saturating_add(ret->value, rounds_up);
	return true;
}

/* Where the value starts, or NULL if the line does not end with a blank and a value. */
static const char *find_amount(const char *line, struct amount *ret)
{
	const char *number = line + strlen(line);
	while (number > line && number[-1] != ' ' && number[-1] != '\t')
		number--;
	return number > line && parse_amount(number, ret) ? number : NULL;
}

/* One bad line does not hide the format, so that it can be reported by its number. */
bool sm_folded_recognizes(const struct sm_source *source)
{
	uint8_t copy[SM_SOURCE_HEAD + 1] = { 0 };
	struct sm_bytes head = { memcpy(copy, source->head, source->head_size), source->head_size,
				 sizeof(copy) };
	size_t good = 0, bad = 0, position = 0;
	bool may_go_on = source->head_size == SM_SOURCE_HEAD || source->cut;
	if (!sm_source_is_text(source))
		return false;
	for (const char *line;
	     (line = sm_next_line(&head, &position)) && !(may_go_on && position >= head.count);) {
		if (!*line || *line == '#')
			continue;
		bool is_good = find_amount(line, &(struct amount){ 0 });
		if (is_good && !bad)
			return true;
		good += is_good;
		bad += !is_good;
	}
	return good >= bad;
}

static struct sm_error *bad_line(const struct reader *self, const char *line, const char *problem)
{
	size_t length = strlen(line);
	return sm_error_bad_data(
		self->lines.input.source->name, self->lines.offset,
		"line %" PRIu64 ", '%s%s', %s%s", self->lines.number, length > QUOTED ? "..." : "",
		length > QUOTED ? line + length - QUOTED : line, problem,
		self->profile->samples.count
			? ""
			: "; if it is meant as folded stacks, those have lines such as `main;work 12`. No other text is read");
}

static struct sm_error *locate(struct reader *self, struct sm_text text, uint32_t *ret)
{
	struct sm_named_line line = { 0 };
	SM_TRY(sm_check_name(self->lines.input.source->name, self->lines.offset, text.length));
	SM_TRY(sm_strings_intern(&self->profile->strings, text, &line.function.name));
	SM_TRY_ALLOC(sm_vec_fill_to(&self->by_name, (size_t)line.function.name + 1));
	uint32_t *plus_one = &self->by_name.items[line.function.name];
	if (!*plus_one) {
		line.function.system_name =
			sm_is_stand_in(sm_string_of(self->profile, line.function.name))
				? 0
				: line.function.name;
		*plus_one = text.length ? sm_marker_named(self->profile, line.function.name)
					: SM_MARKER_UNKNOWN;
		if (*plus_one == SM_MARKER_COUNT)
			SM_TRY(sm_profile_add_named(self->profile, self->mapping, 0, &line, 1, NULL,
						    plus_one));
		++*plus_one;
	}
	*ret = *plus_one - 1;
	return NULL;
}

/* Brings the amount and the column to the same decimals. False if the sum would be too large. */
static bool make_room(struct reader *self, struct amount *amount)
{
	struct sm_column *column = &self->profile->columns.items[self->column];
	unsigned decimals = SM_MAX(amount->decimals, column->decimals);
	if (__builtin_mul_overflow(amount->value, sm_power_of_ten(decimals - amount->decimals),
				   &amount->value) ||
	    __builtin_mul_overflow(self->sum, sm_power_of_ten(decimals - column->decimals),
				   &self->sum))
		return false;
	sm_column_widen(column, decimals);
	self->sum = sm_saturating_add(self->sum, amount->value);
	return self->sum <= INT64_MAX;
}

static struct sm_error *read_line(struct reader *self, const char *line)
{
	struct amount amount;
	const char *number = find_amount(line, &amount);
	if (!number)
		return bad_line(self, line,
				"does not end with a space and a value such as 12 or 0.5");
	if (!make_room(self, &amount))
		return bad_line(self, line, "makes the sum of the values too large");

	const char *end = number;
	while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	end -= end > line && end[-1] == ';';
	line += SM_MIN(strspn(line, " \t"), (size_t)(end - line));
	self->frames.count = 0;
	for (bool is_root = false; !is_root; end--) {
		const char *separator = memrchr(line, ';', (size_t)(end - line)),
			   *start = separator ? separator + 1 : line;
		SM_TRY_ALLOC(sm_vec_extend(&self->frames, 1));
		SM_TRY(sm_check_depth(self->lines.input.source->name, self->lines.offset,
				      self->frames.count));
		SM_TRY(locate(self, (struct sm_text){ start, (size_t)(end - start) },
			      sm_vec_last(&self->frames)));
		is_root = !separator;
		end = start + is_root;
	}
	if (self->context == SM_FILTERED_OUT ||
	    (self->builder->opts->drop_lost && self->frames.items[0] == SM_MARKER_LOST))
		return NULL;
	uint32_t row;
	SM_TRY(sm_builder_row(self->builder, self->context, self->frames.items, self->frames.count,
			      NULL, &row));
	return sm_column_add(&self->profile->columns.items[self->column], row, amount.value);
}

struct sm_error *sm_read_folded(struct sm_source *source, struct sm_builder *builder)
{
	struct sm_profile *profile = builder->profile;
	SM_GUARD(free_reader)
	struct reader self = { .lines.input.source = source,
			       .builder = builder,
			       .profile = profile };
	uint32_t measure;
	SM_TRY(sm_profile_add_column(profile, "samples", "count", &self.column));
	SM_TRY(sm_profile_add_view(profile, "samples", 0, self.column, self.column, &measure));
	SM_TRY(sm_add_nameless_mapping(profile, &self.mapping));
	SM_TRY(sm_context_of_labels(builder, NULL, 0, &self.context));
	for (const char *line;;) {
		SM_TRY(sm_lines_next(&self.lines, &line));
		if (!line)
			break;
		struct amount amount;
		bool is_comment = *line == '#' && !(strrchr(line, ' ') &&
						    parse_amount(strrchr(line, ' ') + 1, &amount));
		if (*line && !is_comment)
			SM_TRY(read_line(&self, line));
		if (self.lines.number % LINES_PER_UPDATE == 0)
			SM_TRY(sm_reading_progress(builder->opts->callbacks, source,
						   self.lines.offset));
	}
	return source->cut
		       ? sm_warn(builder->opts->callbacks,
				 "%s: it is cut short; every line up to line %" PRIu64 " was used",
				 source->name, self.lines.number)
		       : NULL;
}
