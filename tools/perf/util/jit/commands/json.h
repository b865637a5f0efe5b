/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_JSON_H
#define JIT_COMMANDS_JSON_H

#include "../base/buf.h"

/*
 * Appends @text as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. Control
 * characters, '<' and the Unicode line separators are escaped, so the result is also safe on a
 * terminal and inside an HTML script element.
 */
void jit_buf__json_string(struct jit_buf *out, struct jit_str text);

#endif /* JIT_COMMANDS_JSON_H */
