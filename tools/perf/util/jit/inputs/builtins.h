/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_INPUTS_BUILTINS_H
#define JIT_INPUTS_BUILTINS_H

#include "../model/process.h"

/*
 * V8 maps the builtins of its own file a second time, within reach of a near call from generated
 * code, and announces only the originals. perf names the copies from the file, but libdw cannot
 * unwind through a file at two addresses. This places the announced code in the copies too.
 * Call it before the timeline is indexed. Returns 0 or -ENOMEM.
 */
int jit_builtins__place_copies(struct jit_processes *all);

#endif /* JIT_INPUTS_BUILTINS_H */
