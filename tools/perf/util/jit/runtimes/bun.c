// SPDX-License-Identifier: GPL-2.0
/* Bun, and the shell of JavaScriptCore, its engine. */
#include <stdlib.h>

#include "env.h"
#include "roles.h"
#include "runtimes.h"

#define VARIABLE "PERF_JIT_BUN"
#define BUN_SWITCH "BUN_JSC_useJITDump"

/* Bun exits if it does not know a BUN_JSC_ variable. The odd value tells ours from a script's. */
static const struct jit_inner_switch inner_switch = {
	.setting = BUN_SWITCH "=YES",
	.version = "BUN_",
	.option = "useJITDump",
};

static int switch_bun(const struct jit_switches *switches, struct jit_diag *diag)
{
	return switches->moves_logs && !getenv(BUN_SWITCH) ? jit_env__set(VARIABLE, "1", diag) : 0;
}

/* The tier comes first, and a hash of the function's source last: "JSC-FTL: leaf#EemosA". */
static bool parse_jsc_name(struct jit_str text, struct jit_name *name)
{
	if (jit_str__take(&text, "JSC-Baseline: "))
		name->tier = JIT_TIER_BASELINE;
	else if (jit_str__take(&text, "JSC-DFG: "))
		name->tier = JIT_TIER_MIDDLE;
	else if (jit_str__take(&text, "JSC-FTL: "))
		name->tier = JIT_TIER_OPTIMIZED;
	else
		return false;
	name->function = text;
	name->is_anonymous = !text.size || memrchr(text.data, '#', text.size) == text.data;
	return true;
}

const struct jit_runtime jit_runtime_bun = {
	.name = "bun",
	.title = "Bun",
	.files = JIT_TEXTS("bun", "bun.exe", "bun-profile"),
	.wrappers = JIT_TEXTS("bunx"),
	.user_switch = BUN_SWITCH "=1",
	.switch_on = switch_bun,
	.variable = VARIABLE,
	.inner_switch = &inner_switch,
	/* It has a setting for the folder, but Bun 1.3 aborts if that is used. */
	.logs = JIT_LOG_FILES({ "jit-*-PID-XXXXXX*", .asked_by = NULL }),
	.symbol = "node_module_register",
	.roles = &jit_roles_jsc,
	.parse_name = parse_jsc_name,
	.stubs = JIT_TEXTS("JSC-*Thunk: *", "JSC-InlineCache: *", "JSC-*OSR*: *"),
	.for_lines = "none: Bun writes no line tables",
};

const struct jit_runtime jit_runtime_jsc = {
	.name = "jsc",
	.title = "JavaScriptCore",
	.files = JIT_TEXTS("jsc", "libjavascriptcoregtk-*"),
	.user_switch = "JSC_useJITDump=1 (in older versions JSC_logJITCodeForPerf=1)",
};
