// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "env.h"
#include "roles.h"
#include "runtimes.h"

static int switch_julia(const struct jit_switches *switches, struct jit_diag *diag)
{
	int err;

	/* A log that the user has switched on stays where the user expects it. */
	if (getenv("ENABLE_JITPROFILING"))
		return 0;
	err = jit_env__set("ENABLE_JITPROFILING", "1", diag);
	if (err)
		return err;
	return jit_env__set_default("JITDUMPDIR", switches->dumps, diag);
}

/*
 * Julia numbers each specialisation, as in "julia_step_1234", and leaves the module and the
 * argument types out. So only their source tells two methods of one name apart.
 */
static bool parse_julia_name(struct jit_str text, struct jit_name *name)
{
	size_t size = text.size;

	if (!jit_str__starts(text, "julia_") && !jit_str__starts(text, "jfptr_") &&
	    !jit_str__starts(text, "japi1_") && !jit_str__starts(text, "japi3_"))
		return false;
	while (isdigit((unsigned char)text.data[size - 1]))
		size--;
	if (size == text.size || size == strlen("julia_") || text.data[size - 1] != '_')
		return false;
	name->function.size = size - 1;
	name->identity = JIT_IDENTITY_SOURCE;
	return true;
}

const struct jit_runtime jit_runtime_julia = {
	.name = "julia",
	.title = "Julia",
	.roles = &jit_roles_julia,
	.files = JIT_TEXTS("julia", "libjulia.so"),
	.user_switch = "ENABLE_JITPROFILING=1",
	.switch_on = switch_julia,
	.variable = "ENABLE_JITPROFILING",
	.parse_name = parse_julia_name,
	.interpreter = JIT_TEXTS("jl_interpret_*", "jl_fptr_interpret_call"),
	.for_lines = "run julia with -g1 or -g2",
};
