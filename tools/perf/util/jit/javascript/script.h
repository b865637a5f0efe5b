/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A script that a process ran, and what its positions mean to the user.
 *
 * An engine reports positions in the text that it was given. That may be the user's file, a file
 * that was generated from the user's, or text that a loader made in memory and that only bears a
 * file's name. The last two can carry a source map, which leads back to what the user wrote.
 */
#ifndef JIT_JAVASCRIPT_SCRIPT_H
#define JIT_JAVASCRIPT_SCRIPT_H

#include "../base/diag.h"
#include "source-map.h"

/* The source maps of a recording, each read once. All zeros is an empty set. */
struct jit_source_maps {
	struct jit_intern keys;
	JIT_ARRAY(struct jit_source_map *) list;	/* for each of @keys */
	struct jit_intern troubled;	/* the scripts whose positions could not be traced back */
	struct jit_buf first_trouble;
};

/* Call when all scripts are examined and all functions named. Gives the one warning, if any. */
void jit_source_maps__finish(struct jit_source_maps *maps, struct jit_diag *diag);
void jit_source_maps__free(struct jit_source_maps *maps);

/* Where and when scripts ran. */
struct jit_js_host {
	struct jit_source_maps *maps;
	bool ignores_maps;
	struct jit_str roots;		/* folders that may be its /, each with a NUL after it */
	const char *emitted;		/* see @find_emitted in base/runtime.h; or NULL */
	uint64_t started, ended;	/* nanoseconds since 1970 */
	struct jit_diag *diag;
};

/* Set @name, @loader and, if the engine logged it, @text with @is_logged. The rest starts as zeros. */
struct jit_js_script {
	struct jit_str name;		/* a path, a URL or anything else; it must outlive the script */
	struct jit_str loader;		/* the name of the last script before it that is a file */
	struct jit_js_text text;
	bool is_logged;
	/* What the engine adds to a line, and to a column of the first line, when it reports them. */
	int64_t line_offset, column_offset;

	bool is_transformed;		/* its text is not that of the file that it is named after */
	struct jit_source_map *map;	/* or NULL */
	uint32_t wrapper;		/* the columns of the first line that come before the map's */
	const char *root;		/* that of the host's under which its files are */
};

/* A place that can be shown. Both numbers count from 1, and line 0 is none. */
struct jit_js_place {
	struct jit_str file;
	uint32_t line, column;
};

/* Indexes the text, which is read from the file unless it was logged. Returns 0 or -ENOMEM. */
int jit_js_script__load(struct jit_js_script *script, const struct jit_js_host *host);
/* For a text from the file: notes it as transformed, if no function can begin at @point. */
void jit_js_script__expect_function(struct jit_js_script *script, struct jit_js_point point);
/* After those, compares it with its file and finds its @map. Returns 0 or -ENOMEM. */
int jit_js_script__examine(struct jit_js_script *script, const struct jit_js_host *host);

/* The point in the text that the engine reports as @line and @column, which count from 1. */
struct jit_js_point jit_js_script__point(const struct jit_js_script *script, uint32_t line,
					 uint32_t column);
struct jit_js_place jit_js_script__place(const struct jit_js_script *script,
					 struct jit_js_point point);
/*
 * Appends "NAME FILE:LINE:COLUMN" for the function at @point, which the engine calls @name. Appends
 * nothing if the engine's own words are right. Returns 0 or -ENOMEM.
 */
int jit_js_script__name_function(const struct jit_js_script *script, const struct jit_js_host *host,
				 struct jit_str name, struct jit_js_point point, struct jit_buf *out);

#endif /* JIT_JAVASCRIPT_SCRIPT_H */
