#include "record/tracing_data.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define MAGIC "\027\010Dtracing"

static struct sm_text read_file(struct sm_cursor *cur)
{
	return sm_cursor_text(cur, sm_cursor_u64(cur));
}

static struct sm_error *read_formats(struct sm_cursor *cur, struct sm_tracepoint_formats *ret)
{
	static const char mark[] = "\nID: ";
	for (uint32_t count = sm_cursor_u32(cur); count && !cur->failed; count--) {
		struct sm_text text = read_file(cur);
		const char *at = memmem(text.chars, text.length, mark, strlen(mark));
		if (!at || !memchr(at + 1, '\n', (size_t)(text.chars + text.length - at - 1)) ||
		    !isdigit((unsigned char)at[strlen(mark)]))
			continue;
		uint64_t id = strtoull(at + strlen(mark), NULL, 10);
		struct sm_tracepoint_format *format = sm_table_put(ret, &id);
		SM_TRY_ALLOC(format);
		format->text = text;
	}
	return NULL;
}

struct sm_error *sm_read_tracing_data(struct sm_cursor data, struct sm_tracepoint_formats *ret)
{
	const char *version = sm_cursor_string(&data);
	const uint8_t *machine =
		sm_cursor_take(&data, 6); /* byte order, sizes of a long and a page */
	if (!machine || !sm_starts_with(version, MAGIC))
		return NULL;
	data.swap = !!machine[0] != SM_HOST_IS_BIG_ENDIAN;
	for (int i = 0; i < 2; i++) { /* header_page, header_event */
		sm_cursor_string(&data);
		read_file(&data);
	}
	SM_TRY(read_formats(&data, ret)); /* ftrace's own */
	for (uint32_t systems = sm_cursor_u32(&data); systems && sm_cursor_string(&data); systems--)
		SM_TRY(read_formats(&data, ret));
	return NULL;
}

/* A page of ftrace's own buffer. No recording has one, but perf wants it described. */
enum { NOMINAL_PAGE_SIZE = 4096 };
static const char nominal_page[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				   "\tfield: long commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				   "\tfield: char overwrite;\toffset:8;\tsize:1;\tsigned:0;\n"
				   "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

static void pack_name(struct sm_packer *out, const char *name)
{
	sm_pack_text(out, sm_text_of(name), 1);
}

static void pack_file(struct sm_packer *out, const char *content)
{
	sm_pack_u64(out, strlen(content));
	sm_pack(out, content, strlen(content));
}

static void pack_header(struct sm_packer *out)
{
	const uint8_t machine[] = { SM_HOST_IS_BIG_ENDIAN != out->swap, sizeof(uint64_t) };
	pack_name(out, MAGIC "0.5");
	sm_pack(out, machine, sizeof(machine));
	sm_pack_u32(out, NOMINAL_PAGE_SIZE);
	pack_name(out, "header_page");
	pack_file(out, nominal_page);
	pack_name(out, "header_event");
	pack_file(out, "\n"); /* perf skips it, but fails on an empty one */
}

/* perf finds a format by its id. The name that it shows comes from EVENT_DESC. */
static void pack_format(struct sm_packer *out, uint64_t id)
{
	char text[192];
	snprintf(text, sizeof(text),
		 "name: blank\nID: %" PRIu64 "\nformat:\n"
		 "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n\n"
		 "print fmt: \"\"\n",
		 id);
	pack_file(out, text);
}

struct sm_error *sm_pack_blank_tracing_data(struct sm_packer *out, const struct sm_events *events)
{
	uint32_t count = 0;
	sm_for_each(event, events)
		count += event->type == SM_TYPE_TRACEPOINT;
	if (!count)
		return NULL;
	pack_header(out);
	sm_pack_u32(out, 0); /* formats of ftrace's own */
	sm_pack_u32(out, 1); /* other subsystems */
	pack_name(out, "tracepoint");
	sm_pack_u32(out, count);
	sm_for_each(event, events)
		if (event->type == SM_TYPE_TRACEPOINT)
			pack_format(out, event->config);
	sm_pack_u32(out, 0); /* bytes of kernel symbols */
	sm_pack_u32(out, 0); /* bytes of printk formats */
	return sm_packer_check(out);
}
