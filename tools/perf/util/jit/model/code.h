/* SPDX-License-Identifier: GPL-2.0 */
/* Generated code, as a dump or a map describes it. */
#ifndef JIT_MODEL_CODE_H
#define JIT_MODEL_CODE_H

#include "../base/arch.h"
#include "../base/array.h"
#include "../base/cursor.h"
#include "../base/diag.h"
#include "../base/file.h"
#include "../base/intern.h"
#include "../base/runtime.h"

/* Limits, far above what runtimes write. What is past one is left out, with a warning. */
#define JIT_MAX_NAME (1 << 20)
#define JIT_MAX_CODE_SIZE (1 << 30)
#define JIT_MAX_ROWS (1 << 22)
#define JIT_MAX_INLINE_DEPTH 1024

/* A place in the source of a function that is part of the code. */
struct jit_position {
	uint32_t caller;	/* where it was inlined; JIT_NONE in the code's own function */
	uint32_t depth;		/* the number of callers */
	struct jit_str function, file;
	uint32_t first_line, line, column;
};

/* The source of the code from @offset up to the next row. Line 0 is none. */
struct jit_row {
	uint64_t offset;
	struct jit_str file;
	uint32_t line, column, discriminator;
	uint32_t position;	/* or JIT_NONE */
};

/* The tables of some code. They are only decoded for code that goes into an image. */
struct jit_tables {
	JIT_ARRAY(struct jit_row) rows;		/* offsets ascend and are inside the code */
	JIT_ARRAY(struct jit_position) positions;
	struct jit_cursor unwinding;		/* the body of the last such record before the load */
	struct jit_str tier;			/* the compiler that made it, if its log says */
	bool unwinding_is_own;			/* no other load came between */
};

struct jit_code;

/* A dump or a map: the first member of either. */
struct jit_source {
	struct jit_file file;
	struct jit_target target;
	uint32_t pid;
	struct jit_texts texts;			/* names and paths that the file spells otherwise */
	bool has_lines;				/* for any of its code */
	const struct jit_runtime *runtime;	/* the one that wrote it, if that shows; or NULL */
	/* Fills the emptied @tables. Returns 0 or -ENOMEM. NULL in a map, which has no tables. */
	int (*decode)(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag);
};

/*
 * A record of a dump that describes no code, but interpreted methods or a thread: see logs/annex.h.
 * What it tells of happened at some moment from @since to @time.
 */
struct jit_note {
	const struct jit_source *dump;
	uint64_t offset;	/* 0 where records were lost to damage */
	uint64_t since, time;
};

struct jit_code {
	struct jit_source *source;
	const char *name;
	uint32_t name_size, size;
	uint64_t addr;		/* where it was first loaded */
	uint64_t index;
	const uint8_t *bytes;	/* its machine code, or NULL if the log does not tell */
};

static inline struct jit_str jit_code__name(const struct jit_code *code)
{
	return (struct jit_str){ code->name, code->name_size };
}

static inline const uint8_t *jit_code__bytes(const struct jit_code *code)
{
	return code->bytes;
}

/* Whether they look like one function that was announced twice. */
static inline bool jit_code__is_twin(const struct jit_code *a, const struct jit_code *b)
{
	return a->addr == b->addr && a->size == b->size &&
	       jit_str__equal(jit_code__name(a), jit_code__name(b));
}

/*
 * Decodes the tables of @code. @tables starts as all zeros and may be used again. With a NULL
 * @diag, a damaged table is left out without a warning. Returns 0 or -ENOMEM.
 */
int jit_code__tables(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag);
/* Sorts the rows, and keeps the last of each offset inside @size bytes. Returns 0 or -ENOMEM. */
int jit_tables__tidy(struct jit_tables *tables, uint64_t size);
bool jit_tables__equal(const struct jit_tables *a, const struct jit_tables *b);
void jit_tables__free(struct jit_tables *tables);

#endif /* JIT_MODEL_CODE_H */
