/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps loaded files from one interval of a recording to the next, since sorting symbols takes long. */
#ifndef JIT_SYMBOLS_SHELF_H
#define JIT_SYMBOLS_SHELF_H

#include "dso.h"

struct jit_shelved {
	struct jit_dso dso;	/* only its content */
	unsigned int idle;	/* for so many intervals */
};

/* All zeros is an empty one. */
struct jit_shelf {
	JIT_ARRAY(struct jit_shelved *) list;
};

/* Gives @dso the content of the file at @path, if that is here. Otherwise it may be put here later. */
bool jit_shelf__take(struct jit_shelf *shelf, struct jit_dso *dso, const char *path);
/* Takes the content of @dso over, if it can. */
void jit_shelf__put(struct jit_shelf *shelf, struct jit_dso *dso);
/* Call it after each interval. Frees what has not been needed for some. */
void jit_shelf__age(struct jit_shelf *shelf);
void jit_shelf__free(struct jit_shelf *shelf);

#endif /* JIT_SYMBOLS_SHELF_H */
