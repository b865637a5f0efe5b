// SPDX-License-Identifier: GPL-2.0
#include "env.h"
#include "roles.h"
#include "runtimes.h"

#define VARIABLE "PERF_JIT_RUBY"

/*
 * RUBYOPT can't carry the switch: a Ruby before 3.3 refuses --yjit-perf, and a later one takes it to
 * turn the JIT on. Handed straight to the JIT's own parser, the option does neither.
 */
static const struct jit_inner_switch inner_switch = {
	.parsers = "rb_yjit_parse_option rb_zjit_parse_option",
	.option = "perf",
	.banner = "YJIT perf map: /tmp/perf-",
};

static int switch_ruby(const struct jit_switches *switches, struct jit_diag *diag)
{
	return switches->moves_logs ? jit_env__set(VARIABLE, "1", diag) : 0;
}

const struct jit_runtime jit_runtime_ruby = {
	.name = "ruby",
	.title = "Ruby",
	.files = JIT_TEXTS("ruby", "libruby.so", "libruby-*"),
	.wrappers = JIT_TEXTS("*.rb", "rake", "rails", "rspec"),
	.user_switch = "--yjit-perf (Ruby 3.3 or later)",
	.switch_on = switch_ruby,
	.variable = VARIABLE,
	.inner_switch = &inner_switch,
	.other_variables = "RUBYOPT",
	.logs = JIT_LOG_FILES({ "/tmp/perf-PID.map", .asked_by = "--[yz]jit-perf*" }),
	.symbol = "ruby_init",
	.roles = &jit_roles_ruby,
	.interpreter = JIT_TEXTS("vm_exec_core"),
	/* YJIT logs each of the blocks into which it cuts a method. */
	.stubs = JIT_TEXTS("\\[JIT\\] *"),
	.logs_blocks = true,
	.has_only_map = true,
	.for_lines = "none: Ruby writes only a map, whose names have each method's first line",
	.for_empty_log = "it logs what its JIT compiles, which takes Ruby 3.3 or later and --yjit",
};
