// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>

#include "csharp.h"
#include "env.h"
#include "roles.h"
#include "runtimes.h"

static bool is_set(const char *setting)
{
	char modern[NAME_MAX], older[NAME_MAX];

	snprintf(modern, sizeof(modern), "DOTNET_%s", setting);
	snprintf(older, sizeof(older), "COMPlus_%s", setting);
	return getenv(modern) || getenv(older);
}

static int switch_dotnet(const struct jit_switches *switches, struct jit_diag *diag)
{
	int err = 0;

	/* .NET 10's dump ends at the first block of stubs, unless they are logged one by one. */
	if (!is_set("PerfMapStubGranularity"))
		err = jit_env__set("DOTNET_PerfMapStubGranularity", "2", diag);
	/* A log that the user has switched on stays where the user expects it. */
	if (err || is_set("PerfMapEnabled"))
		return err;
	err = jit_env__set("DOTNET_PerfMapEnabled", "1", diag);
	if (err || is_set("PerfMapJitDumpPath"))
		return err;
	return jit_env__set("DOTNET_PerfMapJitDumpPath", switches->dumps, diag);
}

/* .NET puts the tier after the arguments: "void [App] App::Main()[QuickJitted]". */
static bool parse_dotnet_name(struct jit_str text, struct jit_name *name)
{
	const char *open = memrchr(text.data, '[', text.size);
	struct jit_str tier;

	if (!open || open == text.data || open[-1] != ')' || !jit_str__ends(text, "]") ||
	    !memmem(text.data, text.size, "::", strlen("::")))
		return false;
	name->function.size = open - text.data;
	tier = jit_str__after(text, name->function.size + 1);
	if (jit_str__starts(tier, "Optimized"))
		name->tier = JIT_TIER_OPTIMIZED;
	else if (jit_str__starts(tier, "PreJIT") || jit_str__starts(tier, "InstrumentedTierOptimized"))
		name->tier = JIT_TIER_MIDDLE;
	else
		name->tier = JIT_TIER_BASELINE;
	return true;
}

const struct jit_runtime jit_runtime_dotnet = {
	.name = "dotnet",
	.title = ".NET",
	.roles = &jit_roles_dotnet,
	/* A single-file program has the runtime inside, and shows it only by its memory for code. */
	.files = JIT_TEXTS("dotnet", "libcoreclr.so", "memfd:doublemapper",
			   "memfd:doublemapper (deleted)"),
	.user_switch = "DOTNET_PerfMapEnabled=1",
	.switch_on = switch_dotnet,
	.variable = "DOTNET_PerfMapEnabled",
	.has_diagnostics_port = true,
	.unnamed_if_late = "the stubs that it made earlier, as for interface calls,",
	.parse_name = parse_dotnet_name,
	.write_plain_name = jit_csharp__write_name,
	.stubs = JIT_TEXTS("stub[ <]*"),
	.for_lines = "none: .NET writes no line tables",
};
