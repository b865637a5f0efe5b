// SPDX-License-Identifier: GPL-2.0
#include "env.h"
#include "roles.h"
#include "runtimes.h"

static int switch_erlang(const struct jit_switches *switches, struct jit_diag *diag)
{
	(void)switches;
	return jit_env__prepend("ERL_AFLAGS", "+JPperf true", " ", diag);
}

const struct jit_runtime jit_runtime_erlang = {
	.name = "erlang",
	.title = "Erlang",
	.roles = &jit_roles_erlang,
	.files = JIT_TEXTS("erl", "escript", "elixir", "beam.smp"),
	.wrappers = JIT_TEXTS("mix", "iex", "rebar3"),
	.user_switch = "+JPperf true",
	.switch_on = switch_erlang,
	.variable = "ERL_AFLAGS",
	/* erl hands the emulator all of its options as arguments, with - for +. */
	.our_argument = "-JPperf",
	.other_variables = "ERL_FLAGS ERL_ZFLAGS",
	.logs = JIT_LOG_FILES({ "/tmp/jit-PID.dump", .asked_by = "[-+]JPperf" },
			      { "/tmp/perf-PID.map", .asked_by = "[-+]JPperf" }),
	.symbol = "enif_alloc",
	.has_own_stacks = true,
	.for_lines = "compile without no_line_info; the shared code has no lines",
	.for_stacks = "run erl with +JPperf true, and record with -g",
};
