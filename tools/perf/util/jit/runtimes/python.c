// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../base/spawn.h"
#include "env.h"
#include "python.h"
#include "roles.h"
#include "runtimes.h"

/*
 * Python 3.12 knows only the first variable, which writes a map. From 3.13 on the second overrides
 * it. Python reads a number there, and the leading zero tells our setting from a script's.
 */
static int switch_python(const struct jit_switches *switches, struct jit_diag *diag)
{
	int err;

	(void)switches;
	if (getenv("PYTHONPERFSUPPORT") || getenv("PYTHON_PERF_JIT_SUPPORT"))
		return 0;
	err = jit_env__set("PYTHONPERFSUPPORT", "1", diag);
	if (err)
		return err;
	return jit_env__set("PYTHON_PERF_JIT_SUPPORT", "01", diag);
}

static bool python_has_frame_pointers(const char *program)
{
	static const char question[] =
		"import sys, sysconfig\n"
		"flags = sysconfig.get_config_var('PY_CORE_CFLAGS') or ''\n"
		"sys.exit('-fno-omit-frame-pointer' not in flags)\n";
	const char *const argv[] = { program, "-I", "-S", "-B", "-c", question, NULL };
	struct jit_diag silent = { 0 };

	return !jit_run(argv, JIT_SPAWN_QUIET, NULL, &silent);
}

/* Python makes one trampoline for each code object: "py::NAME:FILE". */
static bool parse_python_name(struct jit_str text, struct jit_name *name)
{
	if (!jit_str__starts(text, "py::"))
		return false;
	name->tier = JIT_TIER_INTERPRETED;
	/* The lambdas, generator expressions and comprehensions of one scope share their name. */
	if (memmem(text.data, text.size, "<lambda>:", strlen("<lambda>:")) ||
	    memmem(text.data, text.size, "<genexpr>:", strlen("<genexpr>:")) ||
	    memmem(text.data, text.size, "comp>:", strlen("comp>:")))
		name->identity = JIT_IDENTITY_CODE;
	return true;
}

static const struct jit_frame_reader python_reader = {
	.symbols = JIT_TEXTS([JIT_PY_RUNTIME] = "_PyRuntime", [JIT_PY_VERSION] = "Py_Version"),
	.examine = jit_python__examine,
	.read = jit_python__read,
	.free_cache = jit_python__free_cache,
	.switch_costs = "From 3.12 on, trampolines name its functions instead. They give no lines, double the cost of a call, and may cut deep stacks",
	.switch_variables = JIT_TEXTS("PYTHONPERFSUPPORT", "PYTHON_PERF_JIT_SUPPORT"),
};

const struct jit_runtime jit_runtime_python = {
	.name = "python",
	.title = "Python",
	.roles = &jit_roles_python,
	.files = JIT_TEXTS("python", "libpython"),
	.wrappers = JIT_TEXTS("*.py", "pytest", "uv", "poetry", "pipenv", "tox"),
	.user_switch = "-X perf_jit (Python 3.13 or later)",
	.unbuffered_switch = "-X perf (Python 3.12 or later)",
	.switch_on = switch_python,
	.variable = "PYTHON_PERF_JIT_SUPPORT",
	.logs = JIT_LOG_FILES({ "/tmp/jit-PID.dump", .asked_by = "perf_jit -Xperf_jit" },
			      { "/tmp/perf-PID.map", .asked_by = "perf -Xperf" }),
	.symbol = "Py_Initialize",
	.frame_reader = &python_reader,
	.needs_dwarf = true,
	.has_frame_pointers = python_has_frame_pointers,
	.parse_name = parse_python_name,
	.interpreter = JIT_TEXTS("_PyEval_EvalFrame*"),
	.logs_only_callers = true,
	.for_lines = "have `perf jit record` resolve the stacks, so that it reads the frames; trampolines have no lines",
	.for_empty_log = "that takes Python 3.12 or later and, with -E or -I, also -X perf",
};
