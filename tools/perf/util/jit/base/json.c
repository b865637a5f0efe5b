// SPDX-License-Identifier: GPL-2.0
#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "text.h"

#define REPLACEMENT_CHARACTER 0xfffd

/* @bytes holds one valid UTF-8 character of @size bytes. */
static uint32_t decode(const uint8_t *bytes, size_t size)
{
	uint32_t character = size == 1 ? bytes[0] : bytes[0] & (0x7f >> size);

	for (size_t i = 1; i < size; i++)
		character = character << 6 | (bytes[i] & 0x3f);
	return character;
}

static bool needs_number(uint32_t character)
{
	return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == '<' ||
	       character == 0x2028 || character == 0x2029 || character == REPLACEMENT_CHARACTER;
}

void jit_buf__json_string(struct jit_buf *out, struct jit_str text)
{
	jit_buf__u8(out, '"');
	while (text.size) {
		size_t size = jit_utf8_size(text);
		uint32_t character = REPLACEMENT_CHARACTER;

		if (size)
			character = decode((const uint8_t *)text.data, size);
		else
			size = 1;

		if (character == '"' || character == '\\')
			jit_buf__u8(out, '\\');
		if (needs_number(character))
			jit_buf__printf(out, "\\u%04x", character);
		else
			jit_buf__bytes(out, text.data, size);
		text.data += size;
		text.size -= size;
	}
	jit_buf__u8(out, '"');
}

static void break_line(struct jit_json *json)
{
	if (json->indent)
		jit_buf__printf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct jit_json *json, const char *key)
{
	if (json->depth && json->has_value)
		jit_buf__u8(json->out, ',');
	if (json->depth)
		break_line(json);
	if (key)
		jit_buf__printf(json->out, "\"%s\":%s", key, json->indent ? " " : "");
	json->has_value = true;
}

void jit_json__begin(struct jit_json *json, const char *key, char bracket)
{
	begin_value(json, key);
	jit_buf__u8(json->out, bracket);
	json->depth++;
	json->has_value = false;
}

void jit_json__end(struct jit_json *json, char bracket)
{
	json->depth--;
	if (json->has_value)
		break_line(json);
	jit_buf__u8(json->out, bracket);
	json->has_value = true;
}

void jit_json__string(struct jit_json *json, const char *key, struct jit_str text)
{
	begin_value(json, key);
	jit_buf__json_string(json->out, text);
}

void jit_json__text(struct jit_json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		jit_buf__json_string(json->out, jit_str(text));
	else
		jit_buf__printf(json->out, "null");
}

/* A page holds millions of numbers, and printf() would be most of the time that it takes. */
void jit_json__number(struct jit_json *json, const char *key, uint64_t number)
{
	char digits[sizeof("18446744073709551615")];
	size_t at = sizeof(digits);

	do {
		digits[--at] = '0' + number % 10;
		number /= 10;
	} while (number);
	begin_value(json, key);
	jit_buf__bytes(json->out, digits + at, sizeof(digits) - at);
}

void jit_json__signed(struct jit_json *json, const char *key, int64_t number)
{
	begin_value(json, key);
	jit_buf__printf(json->out, "%" PRId64, number);
}

void jit_json__decimal(struct jit_json *json, const char *key, double number)
{
	char text[sizeof("-1.234567890e+308")] = "null", *comma;

	if (isfinite(number))
		snprintf(text, sizeof(text), "%.10g", number);
	/* perf takes its locale from the user, and some write a decimal comma. */
	comma = strchr(text, ',');
	if (comma)
		*comma = '.';
	begin_value(json, key);
	jit_buf__bytes(json->out, text, strlen(text));
}

void jit_json__bool(struct jit_json *json, const char *key, bool value)
{
	begin_value(json, key);
	jit_buf__printf(json->out, "%s", value ? "true" : "false");
}
