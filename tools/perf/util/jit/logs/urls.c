// SPDX-License-Identifier: GPL-2.0
#include "urls.h"

#include <ctype.h>

#include "../base/hash.h"

#define DATA "data:"
/* A media type with its parameters is no longer than this. */
#define MAX_TYPE_SIZE 80

/* Where the source of a data: URL in @text begins, or 0. */
static size_t find_source(struct jit_str text)
{
	const char *end = text.data + text.size, *at = text.data, *comma;

	for (; (at = memmem(at, end - at, DATA, strlen(DATA))); at++) {
		/* The URL is all of a path, or follows a function's name. */
		if (at > text.data && at[-1] != ' ')
			continue;
		comma = memchr(at, ',', jit_min(end - at, MAX_TYPE_SIZE));
		if (comma && memchr(at, '/', comma - at))
			return comma + 1 - text.data;
	}
	return 0;
}

/* Where ":line:column" begins at the end of @text, or its size. */
static size_t find_position(struct jit_str text)
{
	size_t size = text.size;

	for (int numbers = 0; numbers < 2; numbers++) {
		size_t at = size;

		while (at && isdigit((unsigned char)text.data[at - 1]))
			at--;
		if (!at || at == size || text.data[at - 1] != ':')
			return text.size;
		size = at - 1;
	}
	return size;
}

int jit_url__drop_source(struct jit_str *text, struct jit_texts *texts)
{
	size_t start = text->size ? find_source(*text) : 0;
	struct jit_buf made = { 0 };
	struct jit_str source, position;

	/* A regular expression is known by its pattern, whatever that holds. */
	if (!start || jit_str__starts(*text, "RegExp"))
		return 0;
	source = jit_str__after(*text, start);
	position = jit_str__after(source, find_position(source));
	source.size -= position.size;
	jit_buf__bytes(&made, text->data, start);
	jit_buf__printf(&made, "#%08x", (uint32_t)jit_hash(source));
	jit_buf__bytes(&made, position.data, position.size);
	return jit_texts__keep(texts, &made, text);
}

void jit_url__unescape(struct jit_str text, struct jit_buf *out)
{
	for (size_t at = 0; at < text.size; at++) {
		char digits[3] = "";

		if (text.data[at] == '%' && at + 2 < text.size)
			memcpy(digits, text.data + at + 1, 2);
		if (isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1])) {
			jit_buf__u8(out, strtoul(digits, NULL, 16));
			at += 2;
		} else {
			jit_buf__u8(out, text.data[at]);
		}
	}
}

bool jit_url__append_path(struct jit_str url, struct jit_buf *out)
{
	size_t size = 0;

	if (!jit_str__take(&url, "file://"))
		return false;
	jit_str__take(&url, "localhost");
	if (!jit_str__starts(url, "/"))
		return false;
	/* A query or a fragment makes another module of the same file. */
	while (size < url.size && url.data[size] != '?' && url.data[size] != '#')
		size++;
	jit_url__unescape((struct jit_str){ url.data, size }, out);
	return true;
}

int jit_url__to_path(struct jit_str *text, struct jit_texts *texts)
{
	struct jit_buf made = { 0 };

	if (jit_str__starts(*text, DATA))
		return jit_url__drop_source(text, texts);
	return jit_url__append_path(*text, &made) ? jit_texts__keep(texts, &made, text) : 0;
}
