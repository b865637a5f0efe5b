/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is shown to the user. */
#ifndef JIT_BASE_TEXT_H
#define JIT_BASE_TEXT_H

#include "buf.h"

static inline const char *jit_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* The size of the valid UTF-8 character that starts @text, or 0. */
size_t jit_utf8_size(struct jit_str text);

/* Appends the Unicode @character as UTF-8. */
void jit_buf__utf8(struct jit_buf *out, uint32_t character);

/* Appends @text with control characters and invalid UTF-8 as \xNN: safe for a terminal. */
void jit_buf__printable(struct jit_buf *out, struct jit_str text);

#endif /* JIT_BASE_TEXT_H */
