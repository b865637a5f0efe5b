/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of the table of runtimes, and what their files share. */
#ifndef JIT_RUNTIMES_RUNTIMES_H
#define JIT_RUNTIMES_RUNTIMES_H

#include "../base/runtime.h"

/* A list of texts for a row. */
#define JIT_TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* The same for its logs. */
#define JIT_LOG_FILES(...) ((const struct jit_log_file[]){ __VA_ARGS__, { 0 } })

extern const struct jit_runtime jit_runtime_java, jit_runtime_node, jit_runtime_python;
extern const struct jit_runtime jit_runtime_dotnet, jit_runtime_julia, jit_runtime_erlang;
extern const struct jit_runtime jit_runtime_php, jit_runtime_ruby, jit_runtime_deno;
extern const struct jit_runtime jit_runtime_bun, jit_runtime_jsc, jit_runtime_postgresql;
extern const struct jit_runtime jit_runtime_qemu, jit_runtime_dart, jit_runtime_wasmer;
extern const struct jit_runtime jit_runtime_mono, jit_runtime_chromium, jit_runtime_onednn;
extern const struct jit_runtime jit_runtime_numba, jit_runtime_luajit, jit_runtime_spidermonkey;
extern const struct jit_runtime jit_runtime_pypy;

#endif /* JIT_RUNTIMES_RUNTIMES_H */
