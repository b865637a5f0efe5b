/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that scripts and source maps refer to. Nothing is fetched from a network. */
#ifndef JIT_JAVASCRIPT_FILES_H
#define JIT_JAVASCRIPT_FILES_H

#include "../base/file.h"

/*
 * Gives the absolute @path that @url means in the file at @base, which may be empty. Returns false
 * if it means no local file.
 */
bool jit_js__resolve(char path[PATH_MAX], const char *base, struct jit_str url);

/*
 * The file that a source map at @base calls @url: a path if there is one, or else the URL. The
 * caller frees it. Files are looked for under @root.
 */
char *jit_js__source_path(const char *root, const char *base, const char *url);

/* Opens @path under @root. Returns 0 or a negative errno. */
int jit_js__open(struct jit_file *file, const char *root, const char *path);
/* The text of an open file, without any byte order mark. */
struct jit_str jit_js__content(const struct jit_file *file);
/* Whether it was written after @time, in nanoseconds since 1970. */
bool jit_js__is_newer(const struct jit_file *file, uint64_t time);

#endif /* JIT_JAVASCRIPT_FILES_H */
