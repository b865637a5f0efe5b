/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text of source files. Their paths come from the profiled program, and what is read may be
 * mailed. So a file is read only if it is really inside one of the folders that the user named.
 */
#ifndef JIT_VIEWS_SOURCE_H
#define JIT_VIEWS_SOURCE_H

#include "../base/file.h"
#include "../profile/dataset.h"

/* What a bare --source stands for. */
#define JIT_SOURCE_FOLDERS ".:src:src/main/java:src/main/kotlin"
/* How many lines are shown on each side of one that has samples. */
#define JIT_SOURCE_CONTEXT 4

/* All zeros is one that finds nothing. */
struct jit_source_finder {
	JIT_ARRAY(char *) folders;	/* real paths */
	uint32_t found;			/* how many files */
	struct jit_diag *diag;
};

struct jit_source_text {
	struct jit_file file;
	JIT_ARRAY(size_t) starts;	/* of each line */
};

/* @folders has colons between them. Free @finder even if this fails. */
int jit_source_finder__init(struct jit_source_finder *finder, const char *folders,
			    struct jit_diag *diag);
/* Warns if it has folders, and found no file in them. */
void jit_source_finder__conclude(const struct jit_source_finder *finder);
void jit_source_finder__free(struct jit_source_finder *finder);

/*
 * Looks for the file that the text @path of @data names. If there is none, @text has no lines.
 * Returns 0 or -ENOMEM; close @text either way.
 */
int jit_source_text__open(struct jit_source_text *text, struct jit_source_finder *finder,
			  const struct jit_dataset *data, uint32_t path);
/* Gives the line @number, which counts from 1, and cuts a long one short. False if there is none. */
bool jit_source_text__line(const struct jit_source_text *text, uint64_t number, struct jit_str *line);
void jit_source_text__close(struct jit_source_text *text);

#endif /* JIT_VIEWS_SOURCE_H */
