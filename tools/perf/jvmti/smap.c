// SPDX-License-Identifier: GPL-2.0
/*
 * SMAP, the generated file, the default stratum, and then sections, each after a line "*LETTER":
 *
 *	*S NAME		begins a stratum
 *	*F		its files: "ID NAME", or "+ ID NAME" and a line with the path
 *	*L		its lines: "INPUT[#FILE][,COUNT]:OUTPUT[,STEP]"
 *	*E		the end, which older Kotlin compilers put after each stratum
 */
#include "smap.h"

#include <errno.h>

/* A class file has 16 bits for a line. */
#define LINES 65536
/* Ranges may overlap, so the work of filling the table has a bound of its own. */
#define MAX_FILLED (16 * LINES)

enum stratum { OTHER, DEFAULT, CALLS };

struct parser {
	struct jit_smap *smap;
	struct jit_str rest, default_stratum;
	enum stratum stratum;
	char section;
	uint32_t file_id;	/* of the latest range */
	uint64_t filled;
};

struct range {
	uint32_t input, count, output, step;
};

static void skip_blanks(struct jit_str *text)
{
	while (jit_str__take(text, " ") || jit_str__take(text, "\t"))
		continue;
}

/* A line ends with CR, LF or both. Blanks at its ends are dropped. */
static struct jit_str take_line(struct jit_str *rest)
{
	struct jit_str line = { rest->data, 0 };

	while (line.size < rest->size && line.data[line.size] != '\r' && line.data[line.size] != '\n')
		line.size++;
	*rest = jit_str__after(*rest, line.size);
	jit_str__take(rest, "\r");
	jit_str__take(rest, "\n");
	skip_blanks(&line);
	while (jit_str__ends(line, " ") || jit_str__ends(line, "\t"))
		line.size--;
	return line;
}

static bool take_number(struct jit_str *text, uint32_t *number)
{
	uint64_t value = 0;
	size_t size = 0;

	skip_blanks(text);
	while (size < text->size && value <= INT32_MAX && text->data[size] >= '0' && text->data[size] <= '9')
		value = value * 10 + (text->data[size++] - '0');
	*text = jit_str__after(*text, size);
	skip_blanks(text);
	*number = value;
	return size && value <= INT32_MAX;
}

/* Takes a number if @mark comes next, and otherwise leaves @number alone. */
static bool take_optional(struct jit_str *text, const char *mark, uint32_t *number)
{
	return !jit_str__take(text, mark) || take_number(text, number);
}

static int read_file(struct parser *parser, struct jit_str line)
{
	struct jit_smap_file file = { .path = jit_str("") };
	uint32_t id;

	if (jit_str__take(&line, "+"))
		file.path = take_line(&parser->rest);
	if (!take_number(&line, &id) || !line.size)
		return -EINVAL;
	if (parser->stratum != DEFAULT)
		return 0;
	if (parser->smap->files.count == JIT_SMAP_MAX_FILES)
		return -EINVAL;
	file.id = id;
	file.name = line;
	return jit_array__push(&parser->smap->files, file);
}

/* Of two ranges for one line, the first counts. Until the files are known, @file is an id. */
static int fill(struct parser *parser, const struct range *range)
{
	uint64_t end = jit_min(range->output + (uint64_t)range->count * range->step, LINES);
	struct jit_smap *smap = parser->smap;

	parser->filled += jit_sub_capped(end, range->output);
	if (parser->filled > MAX_FILLED)
		return -EINVAL;
	while (smap->lines.count < end) {
		if (jit_array__push(&smap->lines, (struct jit_smap_line){ 0 }))
			return -ENOMEM;
	}
	for (uint32_t output = range->output; output < end; output++) {
		struct jit_smap_line *line = &smap->lines.at[output];

		/* A call is one line, although older compilers give it as a run of lines. */
		if (parser->stratum == CALLS && !line->call)
			line->call = range->input;
		if (parser->stratum == DEFAULT && !line->line) {
			line->line = range->input + (output - range->output) / range->step;
			line->file = parser->file_id;
		}
	}
	return 0;
}

static int read_range(struct parser *parser, struct jit_str line)
{
	struct range range = { .count = 1, .step = 1 };

	if (!take_number(&line, &range.input) || !take_optional(&line, "#", &parser->file_id) ||
	    !take_optional(&line, ",", &range.count) || !jit_str__take(&line, ":") ||
	    !take_number(&line, &range.output) || !take_optional(&line, ",", &range.step) || line.size)
		return -EINVAL;
	return fill(parser, &range);
}

static int begin_section(struct parser *parser, struct jit_str line)
{
	parser->section = line.size ? line.data[0] : '*';
	if (parser->section == 'L')
		parser->file_id = 0;
	if (jit_str__take(&line, "S")) {
		skip_blanks(&line);
		if (jit_str__equal(line, parser->default_stratum))
			parser->stratum = DEFAULT;
		else
			parser->stratum = jit_str__equal(line, jit_str("KotlinDebug")) ? CALLS : OTHER;
	}
	/* This opens the map of an earlier translation, which a class file must not have. */
	return parser->section == 'O' ? -EINVAL : 0;
}

static int link_files(struct jit_smap *smap)
{
	if (jit_array__sort(&smap->files, id))
		return -ENOMEM;
	jit_array__for_each(line, &smap->lines) {
		uint32_t count = jit_array__count_up_to(&smap->files, id, line->file);

		if (!line->line)
			continue;
		if (!count || smap->files.at[count - 1].id != line->file)
			return -EINVAL;
		line->file = count - 1;
	}
	return 0;
}

int jit_smap__parse(struct jit_smap *smap, struct jit_str text)
{
	struct parser parser = { .smap = smap, .rest = text };
	int err = 0;

	if (text.size > JIT_SMAP_MAX_SIZE || !jit_str__equal(take_line(&parser.rest), jit_str("SMAP")))
		return -EINVAL;
	take_line(&parser.rest);
	parser.default_stratum = take_line(&parser.rest);
	while (!err && parser.rest.size) {
		struct jit_str line = take_line(&parser.rest);

		if (jit_str__take(&line, "*"))
			err = begin_section(&parser, line);
		else if (line.size && parser.stratum != OTHER && parser.section == 'F')
			err = read_file(&parser, line);
		else if (line.size && parser.stratum != OTHER && parser.section == 'L')
			err = read_range(&parser, line);
	}
	if (err)
		return err;
	return parser.section == 'E' ? link_files(smap) : -EINVAL;
}

void jit_smap__free(struct jit_smap *smap)
{
	jit_array__free(&smap->files);
	jit_array__free(&smap->lines);
}
