// SPDX-License-Identifier: GPL-2.0
/* Deno's engine is V8, so node's row reads its names and its dumps. */
#include <stdlib.h>
#include <unistd.h>

#include "env.h"
#include "roles.h"
#include "runtimes.h"

#define WITH_DUMP "--perf-prof,--interpreted-frames-native-stack"
#define WITH_MAP WITH_DUMP ",--perf-basic-prof"
/* Deno compiles TypeScript in memory, and only V8's own log has the text that the lines are of. */
#define WITH_SOURCES WITH_MAP ",--log-code,--log-source-position,--log-source-code"

/* Where V8 can't create a file, it aborts or logs to standard output. */
static int switch_deno(const struct jit_switches *switches, struct jit_diag *diag)
{
	if (!switches->moves_logs && (access(".", W_OK) || access("/tmp", W_OK)))
		return 0;
	return jit_env__prepend("DENO_V8_FLAGS", WITH_SOURCES, ",", diag);
}

/* It takes the source map off the text that it gives to V8, but the copy in its cache has one. */
static void find_deno_cache(struct jit_buf *folder)
{
	if (getenv("DENO_DIR"))
		jit_buf__printf(folder, "%s/gen/file", getenv("DENO_DIR"));
	else if (getenv("XDG_CACHE_HOME"))
		jit_buf__printf(folder, "%s/deno/gen/file", getenv("XDG_CACHE_HOME"));
	else if (getenv("HOME"))
		jit_buf__printf(folder, "%s/.cache/deno/gen/file", getenv("HOME"));
}

const struct jit_runtime jit_runtime_deno = {
	.name = "deno",
	.title = "Deno",
	.files = JIT_TEXTS("deno"),
	.user_switch = "DENO_V8_FLAGS=" WITH_DUMP,
	.unbuffered_switch = "DENO_V8_FLAGS=" WITH_MAP,
	.switch_on = switch_deno,
	.variable = "DENO_V8_FLAGS",
	.has_subcommands = true,
	/* V8's options come with commas between them, in the variable or after --v8-flags=. */
	.logs = JIT_LOG_FILES({ "./jit-PID.dump", .asked_by = "*--perf[-_]prof *--perf[-_]prof,*" },
			      { "/tmp/perf-PID.map", .asked_by = "*--perf[-_]basic[-_]prof*" },
			      { "isolate-0x*-PID-v8.log",
				.asked_by = "*--prof *--prof,* --log --log,* *[=,]--log* --log[-_][!l]* *--perf[-_]*prof*" }),
	.symbol = "napi_module_register",
	.find_emitted = find_deno_cache,
	.roles = &jit_roles_v8,
	.for_interpreter = "add --interpreted-frames-native-stack to DENO_V8_FLAGS, and record with -g",
	.for_lines = "none: V8 logs no lines for JavaScript that it interprets, and none in a map",
};
