// SPDX-License-Identifier: GPL-2.0
#include "v8-log.h"

#include "../base/text.h"

/* A table can't forget a key, so this stands where a function has moved away. */
#define MOVED (JIT_NONE - 1)

static struct jit_str take_field(struct jit_str *line)
{
	const char *comma = memchr(line->data, ',', line->size);
	struct jit_str field = { line->data, comma ? (size_t)(comma - line->data) : line->size };

	*line = jit_str__after(*line, field.size + !!comma);
	return field;
}

/* Takes up to @most digits off @text. V8 writes hexadecimal ones in lower case. */
static bool take_digits(struct jit_str *text, unsigned int base, size_t most, uint64_t *value)
{
	size_t count = 0;

	for (*value = 0; count < jit_min(text->size, most); count++) {
		char digit = text->data[count];

		if (digit >= '0' && digit <= '9')
			*value = *value * base + (digit - '0');
		else if (base == 16 && digit >= 'a' && digit <= 'f')
			*value = *value * base + (digit - 'a' + 10);
		else
			break;
	}
	*text = jit_str__after(*text, count);
	return count;
}

/* A position that V8 does not know is -1, which gives JIT_NONE. */
static bool take_number(struct jit_str *text, uint32_t *number)
{
	bool is_negative = jit_str__take(text, "-");
	uint64_t value;

	if (!take_digits(text, 10, 10, &value) || value > INT32_MAX)
		return false;
	*number = is_negative ? JIT_NONE : value;
	return true;
}

static bool take_address(struct jit_str *text, uint64_t *address)
{
	return jit_str__take(text, "0x") && take_digits(text, 16, 16, address);
}

static bool number_field(struct jit_str *line, uint32_t *number)
{
	struct jit_str field = take_field(line);

	return take_number(&field, number) && !field.size;
}

static bool address_field(struct jit_str *line, uint64_t *address)
{
	struct jit_str field = take_field(line);

	return take_address(&field, address) && !field.size;
}

static uint32_t function_at(const struct jit_v8_log_reader *reader, uint64_t address)
{
	uint32_t index = jit_table__get(&reader->functions, address);

	return index == MOVED ? JIT_NONE : index;
}

static int add_function(struct jit_v8_log_reader *reader, struct jit_v8_function function)
{
	struct jit_v8_log *log = reader->log;

	if (log->functions.count == JIT_V8_MAX_ENTRIES)
		return -E2BIG;
	reader->latest.function = log->functions.count;
	function.address = reader->latest_function;
	if (jit_array__push(&log->functions, function))
		return -ENOMEM;
	return jit_table__set(&reader->functions, reader->latest_function, reader->latest.function);
}

static int read_creation(struct jit_v8_log_reader *reader, struct jit_str line)
{
	struct jit_v8_function function = { .script = JIT_NONE };
	struct jit_v8_compilation code = { 0 };

	reader->latest.size = 0;
	for (int i = 0; i < 3; i++)
		take_field(&line);
	if (!address_field(&line, &code.addr) || !number_field(&line, &code.size))
		return 0;
	function.name = take_field(&line);
	/* Builtins, regular expressions and WebAssembly have no function. */
	if (!address_field(&line, &reader->latest_function))
		return 0;
	code.function = function_at(reader, reader->latest_function);
	reader->latest = code;
	if (code.function != JIT_NONE &&
	    jit_str__equal(reader->log->functions.at[code.function].name, function.name))
		return 0;
	return add_function(reader, function);
}

static int read_inlined(struct jit_v8_log_reader *reader, struct jit_str list)
{
	struct jit_v8_log *log = reader->log;
	uint64_t address;

	reader->latest.first_inlined = log->inlined.count;
	while (jit_str__take(&list, "S") && take_address(&list, &address)) {
		if (jit_array__push(&log->inlined, function_at(reader, address)))
			return -ENOMEM;
	}
	reader->latest.nr_inlined = log->inlined.count - reader->latest.first_inlined;
	return 0;
}

static int read_source_info(struct jit_v8_log_reader *reader, struct jit_str line)
{
	struct jit_v8_compilation *code = &reader->latest;
	struct jit_v8_log *log = reader->log;
	struct jit_v8_function said = { 0 }, *known;
	uint64_t address;
	int err = 0;

	if (!code->size || !address_field(&line, &address) || address != code->addr ||
	    !number_field(&line, &said.script) || !number_field(&line, &said.start) ||
	    !number_field(&line, &said.end))
		return 0;
	known = &log->functions.at[code->function];
	said.name = known->name;
	said.address = known->address;
	said.script = jit_table__get(&reader->scripts, said.script);
	/* A script that is loaded again may put a namesake where the old function was. */
	if (known->script == JIT_NONE)
		*known = said;
	else if (known->script != said.script || known->start != said.start)
		err = add_function(reader, said);
	code->rows = take_field(&line);
	code->calls = take_field(&line);
	if (!err)
		err = read_inlined(reader, take_field(&line));
	if (!err)
		err = log->compilations.count < JIT_V8_MAX_ENTRIES ?
		      jit_array__push(&log->compilations, *code) : -E2BIG;
	code->size = 0;
	return err;
}

static int read_script(struct jit_v8_log_reader *reader, struct jit_str line)
{
	struct jit_v8_log *log = reader->log;
	struct jit_v8_script script;

	if (!number_field(&line, &script.number))
		return 0;
	script.name = take_field(&line);
	script.text = line;
	if (jit_str__equal(script.text, jit_str("<unknown>")))
		return 0;
	if (jit_str__equal(script.name, jit_str("<unknown>")))
		script.name.size = 0;
	if (jit_array__push(&log->scripts, script))
		return -ENOMEM;
	return jit_table__set(&reader->scripts, script.number, log->scripts.count - 1);
}

static int read_move(struct jit_v8_log_reader *reader, struct jit_str line)
{
	uint64_t from, to;
	uint32_t function;

	if (!address_field(&line, &from) || !address_field(&line, &to))
		return 0;
	function = function_at(reader, from);
	if (function == JIT_NONE && function_at(reader, to) == JIT_NONE)
		return 0;
	if (function != JIT_NONE)
		reader->log->functions.at[function].address = to;
	if (jit_table__set(&reader->functions, from, MOVED))
		return -ENOMEM;
	return jit_table__set(&reader->functions, to, function == JIT_NONE ? MOVED : function);
}

void jit_v8_log_reader__free(struct jit_v8_log_reader *reader)
{
	jit_table__free(&reader->functions);
	jit_table__free(&reader->scripts);
	*reader = (struct jit_v8_log_reader){ .log = reader->log };
}

static int read_line(struct jit_v8_log_reader *reader, struct jit_str line)
{
	if (jit_str__take(&line, "code-creation,"))
		return read_creation(reader, line);
	if (jit_str__take(&line, "code-source-info,"))
		return read_source_info(reader, line);
	if (jit_str__take(&line, "script-source,"))
		return read_script(reader, line);
	if (jit_str__take(&line, "sfi-move,"))
		return read_move(reader, line);
	/* A worker that got the address of an earlier one goes on in the same file. */
	if (jit_str__starts(line, "v8-version,"))
		jit_v8_log_reader__free(reader);
	/* The lines that were here may have moved any function. */
	if (line.size && !*line.data) {
		jit_table__free(&reader->functions);
		reader->latest.size = 0;
		reader->log->has_gaps = true;
	}
	return 0;
}

int jit_v8_log_reader__read(struct jit_v8_log_reader *reader, struct jit_str *text)
{
	const char *end;
	int err = 0;

	while (!err && text->size && (end = memchr(text->data, '\n', text->size))) {
		struct jit_str line = { text->data, end - text->data };

		*text = jit_str__after(*text, line.size + 1);
		if (jit_str__ends(line, "\r"))
			line.size--;
		err = read_line(reader, line);
	}
	return err;
}

int jit_v8_log__read(struct jit_v8_log *log, struct jit_str text)
{
	struct jit_v8_log_reader reader = { .log = log };
	int err = jit_v8_log_reader__read(&reader, &text);

	jit_v8_log_reader__free(&reader);
	return err;
}

void jit_v8_log__free(struct jit_v8_log *log)
{
	jit_array__free(&log->scripts);
	jit_array__free(&log->functions);
	jit_array__free(&log->compilations);
	jit_array__free(&log->inlined);
}

/* A row and a call are both written as a letter and a number, "O" and a position, and any caller. */
static bool take_item(struct jit_str *list, const char *letter, uint32_t *number, uint32_t *position,
		      uint32_t *call)
{
	struct jit_str rest = *list;

	*call = JIT_NONE;
	if (!jit_str__take(&rest, letter) || !take_number(&rest, number) ||
	    !jit_str__take(&rest, "O") || !take_number(&rest, position) ||
	    (jit_str__take(&rest, "I") && !take_number(&rest, call)))
		return false;
	*list = rest;
	return true;
}

bool jit_v8_log__next_row(struct jit_str *rows, struct jit_v8_row *row)
{
	return take_item(rows, "C", &row->offset, &row->position, &row->call);
}

bool jit_v8_log__next_call(struct jit_str *calls, struct jit_v8_call *call)
{
	return take_item(calls, "F", &call->callee, &call->position, &call->caller);
}

/* Takes the escape that starts @text, and returns the unit that it stands for. */
static uint32_t take_escape(struct jit_str *text)
{
	uint64_t unit = '\\';

	if (jit_str__take(text, "\\n"))
		return '\n';
	if (jit_str__take(text, "\\x"))
		take_digits(text, 16, 2, &unit);
	else if (jit_str__take(text, "\\u"))
		take_digits(text, 16, 4, &unit);
	else if (!jit_str__take(text, "\\\\"))
		jit_str__take(text, "\\");
	return unit;
}

void jit_v8_log__unescape(struct jit_str text, bool is_utf8, struct jit_buf *out)
{
	const char *escape;

	while ((escape = memchr(text.data, '\\', text.size))) {
		struct jit_str rest;
		uint32_t unit, low;

		jit_buf__bytes(out, text.data, escape - text.data);
		text = jit_str__after(text, escape - text.data);
		/* This is the one escape in upper case. */
		unit = jit_str__take(&text, "\\x2C") ? ',' : take_escape(&text);
		rest = text;
		low = (unit & 0xfc00) == 0xd800 && jit_str__starts(rest, "\\u") ? take_escape(&rest) : 0;
		if ((low & 0xfc00) == 0xdc00) {
			unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
			text = rest;
		}
		if (is_utf8 && unit <= UINT8_MAX)
			jit_buf__u8(out, unit);
		else
			jit_buf__utf8(out, unit);
	}
	jit_buf__bytes(out, text.data, text.size);
}
