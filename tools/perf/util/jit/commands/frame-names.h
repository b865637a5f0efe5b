/* SPDX-License-Identifier: GPL-2.0 */
/* What the runtimes' naming habits tell about a frame. */
#ifndef JIT_COMMANDS_FRAME_NAMES_H
#define JIT_COMMANDS_FRAME_NAMES_H

#include "../base/buf.h"

/* Whether what perf calls @path holds a JIT's code: an image, a perf map or bare memory. */
bool jit_path__holds_jit_code(struct jit_str path);

/* Whether @path is named as any image is: ours, or one for a single function. */
bool jit_path__is_any_image(struct jit_str path);

/* Whether @path is named as the images of `perf jit inject` are. */
bool jit_path__is_image(struct jit_str path);

/* Appends what all compilations of the JIT function @name have in common: no tier, no serial. */
void jit_name__merged(struct jit_buf *out, struct jit_str name);

/* Whether @name is part of an interpreter, or stands for a function that one runs. */
bool jit_name__is_interpreter(struct jit_str name);

/* Whether @name is glue that a runtime makes many copies of, rather than a compiled function. */
bool jit_name__is_stub(struct jit_str name);

#endif /* JIT_COMMANDS_FRAME_NAMES_H */
