// SPDX-License-Identifier: GPL-2.0
#include "runtimes.h"

const struct jit_runtime *const jit_runtimes[] = {
	&jit_runtime_java,
	&jit_runtime_node,
	&jit_runtime_python,
	&jit_runtime_dotnet,
	&jit_runtime_julia,
	&jit_runtime_erlang,
	&jit_runtime_php,
	&jit_runtime_ruby,
	&jit_runtime_deno,
	&jit_runtime_bun,
	&jit_runtime_jsc,
	&jit_runtime_postgresql,
	&jit_runtime_qemu,
	&jit_runtime_dart,
	&jit_runtime_wasmer,
	&jit_runtime_mono,
	&jit_runtime_chromium,
	&jit_runtime_onednn,
	&jit_runtime_numba,
	&jit_runtime_luajit,
	&jit_runtime_spidermonkey,
	&jit_runtime_pypy,
	NULL,
};
