// SPDX-License-Identifier: GPL-2.0
#include "perf_map.h"

#include <inttypes.h>

#include "urls.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* A line's end is looked for in pieces, or each line of a file without LF would search all of it. */
#define PIECE 256
/* How many other functions may start between two rows of one. */
#define MAX_BETWEEN 16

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

/* The size of the first line of @text with its end, which is LF, CRLF or CR. */
static size_t line_size(const struct jit_cursor *text)
{
	for (const uint8_t *at = text->at; at < text->end;) {
		size_t size = jit_min(text->end - at, PIECE);
		const uint8_t *lf = memchr(at, '\n', size);
		const uint8_t *cr = memchr(at, '\r', lf ? (size_t)(lf - at) : size);

		if (cr && (cr + 1 == text->end || cr[1] != '\n'))
			return cr + 1 - text->at;
		if (lf)
			return lf + 1 - text->at;
		at += size;
	}
	return jit_cursor__left(text);
}

bool jit_map__next_line(struct jit_cursor *text, struct jit_map_line *line)
{
	while (jit_cursor__left(text)) {
		size_t size = line_size(text);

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

/* The latest function that @row continues, or NULL. They come in order of address. */
static struct jit_code *continued_by(struct jit_map *map, const struct jit_map_row *row)
{
	for (uint32_t i = map->codes.count; i && map->codes.count - i < MAX_BETWEEN; i--) {
		struct jit_code *code = &map->codes.at[i - 1];

		if (code->addr + code->size >= row->start && row->end - code->addr <= JIT_MAX_CODE_SIZE &&
		    jit_str__equal(jit_code__name(code), row->name))
			return code;
	}
	return NULL;
}

static int add_to_function(struct jit_map *map, struct jit_map_row *row)
{
	struct jit_code *code = continued_by(map, row);

	if (!code) {
		code = jit_array__add(&map->codes);
		if (!code)
			return -ENOMEM;
		*code = (struct jit_code){
			.source = &map->source, .name = row->name.data, .name_size = row->name.size,
			.addr = row->start, .index = row - map->rows.at,
		};
	}
	code->size = jit_max(code->size, row->end - code->addr);
	row->code = code - map->codes.at;
	return 0;
}

static int make_functions(struct jit_map *map)
{
	struct place {
		uint64_t start;
		struct jit_map_row *row;
	};
	JIT_ARRAY(struct place) order = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < map->rows.count && !err; i++) {
		struct place place = { map->rows.at[i].start, &map->rows.at[i] };

		err = jit_array__push(&order, place);
	}
	if (!err)
		err = jit_array__sort(&order, start);
	for (uint32_t i = 0; i < order.count && !err; i++)
		err = add_to_function(map, order.at[i].row);
	jit_array__free(&order);
	return err;
}

int jit_map__consult(struct jit_map *map, struct jit_catalogs *all, const struct jit_process *process)
{
	static const struct jit_catalog_kind kind = {
		.size = sizeof(struct jit_map_catalog), .lists_only_code = true,
		.erase = jit_catalog__erase_lines,
	};
	struct jit_catalog *catalog = jit_catalogs__get(all, &kind, &map->source.file, process);

	map->catalog = (struct jit_map_catalog *)catalog;
	if (!catalog)
		return -ENOMEM;
	return jit_catalog__prune(catalog, &map->source.file) ?: jit_catalog__select(catalog, &map->passages);
}

static int add_row(struct jit_map *map, const struct jit_map_line *line)
{
	struct jit_map_row row = { line->start, line->start + line->size, line->name, 0, 0 };

	if (line->fault || !line->size)
		return 0;
	row.ends_at = (const uint8_t *)line->text.data + line->text.size - map->source.file.data;
	return jit_url__drop_source(&row.name, &map->source.texts) ?: jit_array__push(&map->rows, row);
}

/* Leaves @text after the last of them. Their bad lines have been reported. */
static int read_passages(struct jit_map *map, struct jit_cursor *text)
{
	const uint8_t *data = map->source.file.data;
	struct jit_map_line line = { 0 };
	int err = 0;

	jit_array__for_each(passage, &map->passages.list) {
		struct jit_cursor part;

		if (!passage->to)
			continue;
		part = jit_map__text(data + passage->from, passage->to - passage->from);
		while (!err && jit_map__next_line(&part, &line))
			err = add_row(map, &line);
		text->at = part.end;
	}
	return err;
}

/* @end follows the line. One without a line end may still grow. */
static int add_to_catalog(struct jit_map *map, const struct jit_map_line *line, const uint8_t *end)
{
	struct jit_catalog *catalog = &map->catalog->base;
	struct jit_passage passage = { catalog->size, end - map->source.file.data };

	if (end[-1] != '\n' && end[-1] != '\r')
		return 0;
	catalog->size = passage.to;
	map->catalog->lines = line->number;
	if (line->fault || !line->size)
		return 0;
	return jit_catalog__add(catalog, line->start, line->size, line->name, passage, 0);
}

int jit_map__read(struct jit_map *map, struct jit_diag *diag)
{
	const struct jit_file *file = &map->source.file;
	struct jit_cursor text = jit_map__text(file->data, file->size);
	struct jit_map_line line = { .number = map->catalog ? map->catalog->lines : 0 }, first_bad = { 0 };
	uint64_t bad = 0;
	int err = read_passages(map, &text);

	while (!err && jit_map__next_line(&text, &line)) {
		if (!line.text.data[0] && !line.text.data[line.text.size - 1])
			map->has_gaps = true;
		else if (line.fault && !bad++)
			first_bad = line;
		err = add_row(map, &line);
		if (!err && map->catalog)
			err = add_to_catalog(map, &line, text.at);
	}
	if (map->catalog)
		jit_catalog__advance(&map->catalog->base, file, map->catalog->base.size);
	if (!err)
		err = make_functions(map);
	if (bad)
		jit_diag__warn(diag, "map-damaged",
			       "%s: line %" PRIu64 " %s; %" PRIu64 " bad line%s skipped",
			       file->path, first_bad.number, first_bad.fault, bad,
			       bad == 1 ? " is" : "s are");
	return err;
}

void jit_map__delete(struct jit_map *map)
{
	if (!map)
		return;
	jit_array__free(&map->passages.list);
	jit_array__free(&map->rows);
	jit_array__free(&map->codes);
	jit_texts__free(&map->source.texts);
	jit_file__close(&map->source.file);
	free(map);
}
