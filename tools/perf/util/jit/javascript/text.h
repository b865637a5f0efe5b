/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text of a script. We hold it as UTF-8, but JavaScript and source maps count offsets and
 * columns in UTF-16 code units, here called units.
 */
#ifndef JIT_JAVASCRIPT_TEXT_H
#define JIT_JAVASCRIPT_TEXT_H

#include "../base/array.h"
#include "../base/buf.h"

/* The most bytes in a script or a source map. V8's longest string has this many units. */
#define JIT_JS_MAX_SIZE (1 << 29)

/* Both count from 0. */
struct jit_js_point {
	uint32_t line, column;
};

/* All zeros is an empty one. Fill @bytes, and then index it. */
struct jit_js_text {
	struct jit_buf bytes;
	JIT_ARRAY(uint64_t) lines;	/* the offset of each, in units; and then that of the end */
	JIT_ARRAY(uint64_t) blocks;	/* the same for each block of bytes */
};

/* Returns 0 or -ENOMEM. */
int jit_js_text__index(struct jit_js_text *text);
/* Frees the bytes. jit_js_text__point() still works. */
void jit_js_text__shed(struct jit_js_text *text);
void jit_js_text__free(struct jit_js_text *text);

static inline struct jit_str jit_js_text__str(const struct jit_js_text *text)
{
	return text->bytes.size ? (struct jit_str){ (const char *)text->bytes.data, text->bytes.size } :
				  jit_str("");
}

/* These return false if the text has no such place. */
bool jit_js_text__point(const struct jit_js_text *text, uint64_t offset, struct jit_js_point *point);
bool jit_js_text__byte(const struct jit_js_text *text, struct jit_js_point point, size_t *byte);

/* The number of units in the UTF-8 @text. */
size_t jit_js__units(struct jit_str text);

/*
 * Whether each line of @file is the same line of the text that @ran. A loader may have wrapped it
 * in a function, and node may have blanked its types. Gives the columns that the @wrapper takes.
 */
bool jit_js__has_same_lines(struct jit_str ran, struct jit_str file, uint32_t *wrapper);

/*
 * The URL in the sourceMappingURL comment at the end of @text; empty if there is none. Gives the
 * columns that a loader's @wrapper takes, if one closes after that comment.
 */
struct jit_str jit_js__map_url(struct jit_str text, uint32_t *wrapper);

#endif /* JIT_JAVASCRIPT_TEXT_H */
