// SPDX-License-Identifier: GPL-2.0
#include "text.h"

#include <ctype.h>

/* A minified script is one long line, so a column is found from the block of bytes that has it. */
#define BLOCK_SIZE 256
/* A wrapper's end, and the comments that a loader appends, take no more lines than this. */
#define MAX_ADDED_LINES 6

/* A character's units are all counted at its first byte. */
static unsigned int units_of(uint8_t byte)
{
	if ((byte & 0xc0) == 0x80)
		return 0;
	return byte >= 0xf0 ? 2 : 1;
}

size_t jit_js__units(struct jit_str text)
{
	size_t units = 0;

	for (size_t at = 0; at < text.size; at++)
		units += units_of(text.data[at]);
	return units;
}

/* Lines end at LF, at a lone CR, and at U+2028 and U+2029, whose first byte this answers for. */
static bool ends_line(struct jit_str text, size_t at)
{
	struct jit_str rest = jit_str__after(text, at);

	if (*rest.data == '\r')
		return !jit_str__starts(rest, "\r\n");
	return *rest.data == '\n' || jit_str__starts(rest, "\xe2\x80\xa8") ||
	       jit_str__starts(rest, "\xe2\x80\xa9");
}

int jit_js_text__index(struct jit_js_text *text)
{
	struct jit_str all = jit_js_text__str(text);
	uint64_t units = 0;

	if (text->bytes.failed || jit_array__push(&text->lines, 0))
		return -ENOMEM;
	for (size_t block = 0; block < all.size; block += BLOCK_SIZE) {
		size_t end = jit_min(all.size, block + BLOCK_SIZE);

		if (jit_array__push(&text->blocks, units))
			return -ENOMEM;
		for (size_t at = block; at < end; at++) {
			if ((signed char)all.data[at] > '\r') {
				units++;
				continue;
			}
			units += units_of(all.data[at]);
			if (ends_line(all, at) && jit_array__push(&text->lines, units))
				return -ENOMEM;
		}
	}
	return jit_array__push(&text->lines, units + 1);
}

void jit_js_text__shed(struct jit_js_text *text)
{
	jit_buf__free(&text->bytes);
	jit_array__free(&text->blocks);
}

void jit_js_text__free(struct jit_js_text *text)
{
	jit_js_text__shed(text);
	jit_array__free(&text->lines);
}

bool jit_js_text__point(const struct jit_js_text *text, uint64_t offset, struct jit_js_point *point)
{
	size_t count = jit_count_up_to(text->lines.at, text->lines.count, sizeof(uint64_t), 0, offset);

	if (!count || count == text->lines.count)
		return false;
	*point = (struct jit_js_point){ count - 1, offset - text->lines.at[count - 1] };
	return true;
}

bool jit_js_text__byte(const struct jit_js_text *text, struct jit_js_point point, size_t *byte)
{
	const uint8_t *bytes = text->bytes.data;
	uint64_t offset, units;
	size_t block;

	if (!text->blocks.count || point.line >= text->lines.count - 1)
		return false;
	offset = text->lines.at[point.line] + point.column;
	if (offset >= text->lines.at[point.line + 1])
		return false;
	block = jit_count_up_to(text->blocks.at, text->blocks.count, sizeof(uint64_t), 0, offset) - 1;
	units = text->blocks.at[block];
	for (*byte = block * BLOCK_SIZE; *byte < text->bytes.size; ++*byte) {
		if (units >= offset && units_of(bytes[*byte]))
			return true;
		units += units_of(bytes[*byte]);
	}
	return false;
}

/* Takes a line off @text, and returns it without its end. */
static struct jit_str take_line(struct jit_str *text)
{
	const char *end = memchr(text->data, '\n', text->size);
	struct jit_str line = { text->data, end ? (size_t)(end - text->data) : text->size };

	*text = jit_str__after(*text, line.size + !!end);
	if (jit_str__ends(line, "\r"))
		line.size--;
	return line;
}

/*
 * node runs TypeScript by overwriting its types with blanks and a few marks. Only ASCII is compared,
 * since node has replaced any bytes that were not UTF-8.
 */
static bool is_same_line(struct jit_str ran, struct jit_str file)
{
	if (jit_str__equal(ran, file))
		return true;
	for (size_t at = 0; at < jit_min(ran.size, file.size); at++) {
		if ((ran.data[at] | file.data[at]) & 0x80)
			return true;
		if (ran.data[at] != file.data[at] && !strchr(" ;()", ran.data[at]))
			return false;
	}
	return ran.size == file.size;
}

static bool is_same_first_line(struct jit_str ran, struct jit_str file, uint32_t *wrapper)
{
	/* A loader that wraps a script removes this line's text. */
	if (jit_str__starts(file, "#!") || is_same_line(ran, file))
		return true;
	if (ran.size < file.size || !is_same_line(jit_str__after(ran, ran.size - file.size), file))
		return false;
	*wrapper = ran.size - file.size;
	return true;
}

bool jit_js__has_same_lines(struct jit_str ran, struct jit_str file, uint32_t *wrapper)
{
	int added = 0;

	*wrapper = 0;
	if (!file.size)
		return !ran.size;
	if (!is_same_first_line(take_line(&ran), take_line(&file), wrapper))
		return false;
	while (file.size) {
		if (!is_same_line(take_line(&ran), take_line(&file)))
			return false;
	}
	for (; ran.size && added <= MAX_ADDED_LINES; added++)
		take_line(&ran);
	return added <= MAX_ADDED_LINES;
}

/* A wrapper is a function's head in brackets, as in "(function (exports, require) { ". */
static uint32_t measure_wrapper(struct jit_str text)
{
	struct jit_str line = take_line(&text), rest;
	const char *close = memchr(line.data, ')', line.size);

	if (!jit_str__starts(line, "(") || !close)
		return 0;
	rest = jit_str__after(line, close - line.data);
	if (!jit_str__take(&rest, "){") && !jit_str__take(&rest, ") { "))
		return 0;
	return line.size - rest.size;
}

/* The URL of a comment that ends @line, or nothing. One that is inside a string is no comment. */
static struct jit_str url_in(struct jit_str line)
{
	static const char mark[] = "# sourceMappingURL=";
	const char *end = line.data + line.size, *at = line.data, *last = NULL;
	struct jit_str url;

	for (; (at = memmem(at, end - at, mark, strlen(mark))); at++)
		last = at;
	if (!last || last - line.data < 2 || last[-2] != '/' || (last[-1] != '/' && last[-1] != '*'))
		return jit_str("");
	url = jit_str__after(line, last + strlen(mark) - line.data);
	if (last[-1] == '*' && jit_str__ends(url, "*/"))
		url.size -= strlen("*/");
	while (url.size && isspace((unsigned char)url.data[url.size - 1]))
		url.size--;
	for (const char *quote = "\"'`"; *quote; quote++) {
		if (memchr(url.data, *quote, url.size))
			return jit_str("");
	}
	return url;
}

static bool has_only(struct jit_str text, const char *characters)
{
	while (text.size && strchr(characters, *text.data))
		text = jit_str__after(text, 1);
	return !text.size;
}

struct jit_str jit_js__map_url(struct jit_str text, uint32_t *wrapper)
{
	struct jit_str head = text;
	bool is_wrapped = false;

	*wrapper = 0;
	while (head.size) {
		const char *end = memrchr(head.data, '\n', head.size);
		struct jit_str line = jit_str__after(head, end ? end + 1 - head.data : 0);
		struct jit_str url = url_in(line);

		if (url.size) {
			*wrapper = is_wrapped ? measure_wrapper(text) : 0;
			return url;
		}
		if (!jit_str__starts(line, "//")) {
			if (!has_only(line, " \t\r});"))
				break;
			is_wrapped |= memchr(line.data, '}', line.size) != NULL;
		}
		head.size = end ? end - head.data : 0;
	}
	return jit_str("");
}
