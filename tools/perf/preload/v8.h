/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives options to the V8 in this process. node refuses most of V8's options in NODE_OPTIONS, and
 * on its command line the program would see them.
 */
#ifndef JIT_PRELOAD_V8_H
#define JIT_PRELOAD_V8_H

/* Call it before V8 starts. @options is a list. Without a V8, it does nothing. */
void jit_v8__set_options(const char *options);

#endif /* JIT_PRELOAD_V8_H */
