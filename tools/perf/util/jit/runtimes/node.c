// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "env.h"
#include "roles.h"
#include "runtimes.h"
#include "v8.h"

#define WITH_DUMP "--perf-prof --interpreted-frames-native-stack"

/*
 * V8 buffers its dump, so a signal loses the last functions, which tend to be the hot ones. The
 * map covers that. But V8 aborts if it can't create the map, and with either switch it prints a
 * log of its own on standard output if it can't create that in the current folder.
 */
static int switch_node(const struct jit_switches *switches, struct jit_diag *diag)
{
	bool with_map = switches->moves_logs || !access("/tmp", W_OK);

	if (!switches->moves_logs && access(".", W_OK)) {
		jit_diag__warn(diag, "switch-left-out",
			       "node's log is left off, so its code will have no names: %s",
			       "in a folder that it cannot write to, V8 would log to standard output");
		return 0;
	}
	return jit_env__prepend("NODE_OPTIONS", with_map ? WITH_DUMP " --perf-basic-prof" : WITH_DUMP,
				" ", diag);
}

const struct jit_runtime jit_runtime_node = {
	.name = "node",
	.title = "node",
	.roles = &jit_roles_v8,
	.files = JIT_TEXTS("node", "nodejs", "libnode.so"),
	.wrappers = JIT_TEXTS("npm", "npx", "yarn", "pnpm"),
	.user_switch = "--perf-prof",
	.unbuffered_switch = "--perf-basic-prof " WITH_DUMP,
	.switch_on = switch_node,
	.variable = "NODE_OPTIONS",
	/* A snapshot loads only under the V8 options with which it was built. */
	.conflicts = "--snapshot[-_]blob* --build[-_]snapshot* --experimental-sea-config*",
	.logs = JIT_LOG_FILES({ "./jit-PID.dump", .asked_by = "--perf[-_]prof" },
			      { "/tmp/perf-PID.map", .asked_by = "--perf[-_]basic[-_]prof*" },
			      { "isolate-0x*-PID-v8.log",
				"--prof --prof[-_]cpp --log --log[-_]* --*logfile* --ll[-_]prof --perf[-_]*prof*",
				JIT_V8_LOG_OPTIONS }),
	.symbol = "node_module_register",
	.parse_name = jit_v8__parse_name,
	.interpreter = JIT_TEXTS("BytecodeHandler:*", "Builtin:Interpreter*",
				 "Builtins_Interpreter*", "Builtins_*Handler"),
	.stubs = JIT_TEXTS("Builtin:*", "Handler:*", "Stub:*"),
	.wrote = jit_v8__wrote,
	.line_bias = JIT_DUMP_STOCK_BIAS,
	/* A killed V8 leaves a table without its load, which must not go to the code before it. */
	.tables_come_first = true,
	/* V8's header has the time of day, but its builtins follow the marker within 50 ms. */
	.first_load_delay = 50000000,
	.decode_lines = jit_v8__decode_lines,
	.read_sources = jit_v8__read_sources,
	.place_copies = jit_v8__place_builtins,
	.for_interpreter = "run node with --interpreted-frames-native-stack, and record with -g",
	.for_lines = "none: V8 logs no lines for JavaScript that it interprets, and none in a map",
};
