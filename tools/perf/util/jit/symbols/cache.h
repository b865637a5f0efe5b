/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's build-id cache, where it finds a file after that has moved or changed. An entry is a
 * folder, ROOT/PATH/BUILD-ID, with a link to it at ROOT/.build-id/BU/ILD-ID. What we put there is
 * as private as the recording that it came of.
 */
#ifndef JIT_SYMBOLS_CACHE_H
#define JIT_SYMBOLS_CACHE_H

#include "../base/diag.h"
#include "../base/file.h"
#include "../base/hash.h"

struct jit_cache {
	char root[PATH_MAX];	/* empty if there is none, or after it has failed */
};

/* With no @root, finds the one that perf would use. */
void jit_cache__init(struct jit_cache *cache, const char *root);

/* Gives the @path of a @part of the entry for @id: "elf", "debug", "vdso" or "kallsyms". */
bool jit_cache__path(const struct jit_cache *cache, const struct jit_build_id *id, const char *part,
		     char path[PATH_MAX]);
/*
 * Makes the folder of the entry for the file @name with @id, and has @alias lead to it. That is
 * @id too, unless the file has no build-id. Gives the @folder. Returns 0 or a negative errno.
 */
int jit_cache__make_entry(const struct jit_cache *cache, const char *name,
			  const struct jit_build_id *id, const struct jit_build_id *alias,
			  char folder[PATH_MAX]);
/* Adds an image. The cache is a convenience, so a failure is one warning. */
void jit_cache__add(struct jit_cache *cache, const char *image, const struct jit_digest *build_id,
		    struct jit_diag *diag);

#endif /* JIT_SYMBOLS_CACHE_H */
