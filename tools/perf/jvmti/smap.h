/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A class that was not written in Java may have a source map, "SMAP", as JSR 45 defines it. The map
 * says which file and line each line number of the class stands for. Kotlin gives the body of an
 * inline function numbers past the end of the calling file, and says in a second section, or
 * "stratum", which line called it.
 */
#ifndef JIT_JVMTI_SMAP_H
#define JIT_JVMTI_SMAP_H

#include "../util/jit/base/array.h"
#include "../util/jit/base/base.h"

#define JIT_SMAP_MAX_SIZE (4 << 20)
#define JIT_SMAP_MAX_FILES 4096

struct jit_smap_file {
	uint64_t id;
	struct jit_str name;
	struct jit_str path;	/* may be empty; Kotlin has a class's name here */
};

struct jit_smap_line {
	uint32_t line;		/* 0 if the map says nothing */
	uint32_t file;		/* an index */
	uint32_t call;		/* the line of the class's own file that inlined it, or 0 */
};

/* All zeros is an empty one. It points into its text. */
struct jit_smap {
	JIT_ARRAY(struct jit_smap_file) files;
	JIT_ARRAY(struct jit_smap_line) lines;	/* by the class's line number */
};

/* Returns 0, -ENOMEM, or -EINVAL for a text that is damaged or too large. Free @smap in any case. */
int jit_smap__parse(struct jit_smap *smap, struct jit_str text);
void jit_smap__free(struct jit_smap *smap);

/* What the class's @line stands for, or NULL. */
static inline const struct jit_smap_line *jit_smap__find(const struct jit_smap *smap, uint32_t line)
{
	return line < smap->lines.count && smap->lines.at[line].line ? &smap->lines.at[line] : NULL;
}

#endif /* JIT_JVMTI_SMAP_H */
