// SPDX-License-Identifier: GPL-2.0
/* The runtimes that record does not switch on. Their rows let check say what does, if anything. */
#include "roles.h"
#include "runtimes.h"

const struct jit_runtime jit_runtime_postgresql = {
	.name = "postgresql",
	.title = "PostgreSQL",
	.files = JIT_TEXTS("postgres"),
	.user_switch = "-c jit_profiling_support=on",
};

const struct jit_runtime jit_runtime_qemu = {
	.name = "qemu",
	.title = "QEMU",
	.files = JIT_TEXTS("qemu-*"),
	.user_switch = "-jitdump or -perfmap (QEMU 8 or later)",
};

const struct jit_runtime jit_runtime_dart = {
	.name = "dart",
	.title = "Dart",
	.files = JIT_TEXTS("dart", "dartvm"),
	.user_switch = "--generate-perf-events-symbols",
	.has_only_map = true,
	.for_lines = "start it with --generate-perf-jitdump, which writes a dump",
};

const struct jit_runtime jit_runtime_wasmer = {
	.name = "wasmer",
	.title = "Wasmer",
	.files = JIT_TEXTS("wasmer"),
	.user_switch = "--profiler perfmap",
	.has_only_map = true,
	.for_lines = "none: Wasmer writes only a map",
};

const struct jit_runtime jit_runtime_mono = {
	.name = "mono",
	.title = "Mono",
	.files = JIT_TEXTS("mono", "mono-sgen", "mono-boehm", "libmonosgen-*"),
	.user_switch = "--jitmap",
	.has_only_map = true,
	.for_lines = "none: Mono writes only a map",
};

const struct jit_runtime jit_runtime_chromium = {
	.name = "chromium",
	.title = "Chromium",
	.files = JIT_TEXTS("chromium", "chromium-browser", "chrome", "chrome-headless-shell"),
	/* Its sandbox keeps V8 from creating the logs. */
	.user_switch = "--no-sandbox --js-flags=--perf-prof,--perf-basic-prof, on pages that you trust",
};

const struct jit_runtime jit_runtime_onednn = {
	.name = "onednn",
	.title = "oneDNN",
	.guest_files = JIT_TEXTS("libdnnl.so"),
	.user_switch = "ONEDNN_JIT_PROFILE=6",
};

const struct jit_runtime jit_runtime_numba = {
	.name = "numba",
	.title = "numba",
	.guest_files = JIT_TEXTS("libllvmlite.so"),
	.without_switch = "NUMBA_ENABLE_PROFILING=1 gives no usable dump",
};

const struct jit_runtime jit_runtime_luajit = {
	.name = "luajit",
	.title = "LuaJIT",
	.files = JIT_TEXTS("luajit", "luajit-*"),
	.guest_files = JIT_TEXTS("libluajit-*"),
	.without_switch = "only a build with -DLUAJIT_USE_PERFTOOLS writes a map",
	.roles = &jit_roles_luajit,
	.interpreter = JIT_TEXTS("lj_BC_*"),
	.has_only_map = true,
	.for_lines = "none: LuaJIT writes only a map",
};

const struct jit_runtime jit_runtime_spidermonkey = {
	.name = "spidermonkey",
	.title = "SpiderMonkey",
	.files = JIT_TEXTS("js"),
	.guest_files = JIT_TEXTS("libmozjs-*"),
	.without_switch = "only a build with --enable-perf heeds IONPERF=func",
};

const struct jit_runtime jit_runtime_pypy = {
	.name = "pypy",
	.title = "PyPy",
	.files = JIT_TEXTS("pypy", "pypy3-c", "libpypy*"),
	.without_switch = "it writes neither a dump nor a map",
};
