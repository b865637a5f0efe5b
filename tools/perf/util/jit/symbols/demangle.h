/* SPDX-License-Identifier: GPL-2.0 */
/* The names that C++, Rust and D functions have in their source. */
#ifndef JIT_SYMBOLS_DEMANGLE_H
#define JIT_SYMBOLS_DEMANGLE_H

#include "../base/base.h"

/*
 * Returns a string to free, or NULL if @symbol is not mangled. Like perf, it leaves the parameters
 * out, unless @with_parameters.
 */
char *jit_demangle(const char *symbol, bool with_parameters);

#endif /* JIT_SYMBOLS_DEMANGLE_H */
