// SPDX-License-Identifier: GPL-2.0
#include "perf_map.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static void drop(struct jit_str *text, size_t size)
{
	text->data += size;
	text->size -= size;
}

static void drop_blanks(struct jit_str *text)
{
	while (text->size && is_blank(*text->data))
		drop(text, 1);
}

static int hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* strtoull() would take a sign, and run past the end of a file without a last newline. */
static bool take_hex(struct jit_str *text, uint64_t *value)
{
	size_t digits = 0;

	if (jit_str__starts(*text, "0x") || jit_str__starts(*text, "0X"))
		drop(text, 2);
	for (*value = 0; text->size && !is_blank(*text->data); drop(text, 1), digits++) {
		int digit = hex_digit(*text->data);

		if (digit < 0 || *value >> 60)
			return false;
		*value = *value << 4 | digit;
	}
	drop_blanks(text);
	return digits;
}

static const char *parse(struct jit_map_line *line)
{
	line->name = line->text;
	if (!take_hex(&line->name, &line->start) || !take_hex(&line->name, &line->size))
		return "does not start with two hexadecimal numbers";
	if (!line->name.size)
		return "has no name";
	if (line->name.size > JIT_MAX_NAME)
		return "has a name past the limit of 1 MiB";
	if (memchr(line->name.data, 0, line->name.size))
		return "has a NUL in its name";
	if (line->size > JIT_MAX_CODE_SIZE || line->start + line->size < line->start)
		return "has a size past the limit of 1 GiB, or past the last address";
	return NULL;
}

struct jit_cursor jit_map__text(const void *data, size_t size)
{
	struct jit_cursor text = jit_cursor(data, size, false);

	if (jit_str__starts((struct jit_str){ (const char *)text.at, jit_cursor__left(&text) },
			    BYTE_ORDER_MARK))
		jit_cursor__take(&text, strlen(BYTE_ORDER_MARK));
	return text;
}

bool jit_map__next_line(struct jit_cursor *text, struct jit_map_line *line)
{
	while (jit_cursor__left(text)) {
		const uint8_t *newline = memchr(text->at, '\n', jit_cursor__left(text));
		size_t size = (newline ? newline + 1 : text->end) - text->at;

		line->number++;
		line->text = (struct jit_str){ (const char *)text->at, size };
		jit_cursor__take(text, size);
		drop_blanks(&line->text);
		while (line->text.size && is_blank(line->text.data[line->text.size - 1]))
			line->text.size--;
		if (line->text.size) {
			line->fault = parse(line);
			return true;
		}
	}
	return false;
}

int jit_map__read(struct jit_map *map, struct jit_diag *diag)
{
	const struct jit_file *file = &map->source.file;
	struct jit_cursor text = jit_map__text(file->data, file->size);
	struct jit_map_line line = { 0 }, first_bad = { 0 };
	uint64_t bad = 0;
	int err = 0;

	while (!err && jit_map__next_line(&text, &line)) {
		struct jit_code code = {
			&map->source, line.name.data, line.name.size, line.size, line.start, line.number,
		};

		if (line.fault && !bad++)
			first_bad = line;
		if (!line.fault && line.size)
			err = jit_array__push(&map->codes, code);
	}
	if (bad)
		jit_diag__warn(diag, "%s: line %" PRIu64 " %s; %" PRIu64 " bad line%s skipped",
			       file->path, first_bad.number, first_bad.fault, bad,
			       bad == 1 ? " is" : "s are");
	return err;
}

void jit_map__delete(struct jit_map *map)
{
	if (!map)
		return;
	jit_array__free(&map->codes);
	jit_file__close(&map->source.file);
	free(map);
}
