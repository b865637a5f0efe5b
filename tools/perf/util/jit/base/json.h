/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON into a buffer, which the caller may empty between calls. Bytes that are not UTF-8
 * become U+FFFD. Control characters, '<' and the Unicode line separators are escaped, so the result
 * is also safe on a terminal and inside an HTML script element.
 */
#ifndef JIT_BASE_JSON_H
#define JIT_BASE_JSON_H

#include "buf.h"

/* Set @out and @indent; the rest starts as zeros. */
struct jit_json {
	struct jit_buf *out;
	bool indent;		/* give each value a line of its own */
	int depth;
	bool has_value;		/* the innermost object or array is not empty */
};

/* In all of these, @key names a member of an object. It is NULL in an array, and at the top. */

/* Opens an object or an array, as @bracket is '{' or '['. */
void jit_json__begin(struct jit_json *json, const char *key, char bracket);
void jit_json__end(struct jit_json *json, char bracket);

void jit_json__string(struct jit_json *json, const char *key, struct jit_str text);
/* The same for a C string; NULL gives null. */
void jit_json__text(struct jit_json *json, const char *key, const char *text);
void jit_json__number(struct jit_json *json, const char *key, uint64_t number);
void jit_json__signed(struct jit_json *json, const char *key, int64_t number);
/* To ten digits. One that is not finite gives null. */
void jit_json__decimal(struct jit_json *json, const char *key, double number);
void jit_json__bool(struct jit_json *json, const char *key, bool value);

/* Appends @text as a string, with its quotes. */
void jit_buf__json_string(struct jit_buf *out, struct jit_str text);

#endif /* JIT_BASE_JSON_H */
