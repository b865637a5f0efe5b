// SPDX-License-Identifier: GPL-2.0
#include "runtimes.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../../base/file.h"
#include "agent.h"

static int set(const char *name, const char *value, struct jit_diag *diag)
{
	jit_diag__note(diag, "%s=%s", name, value);
	return setenv(name, value, true) ? -ENOMEM : 0;
}

static int set_default(const char *name, const char *value, struct jit_diag *diag)
{
	const char *theirs = getenv(name);

	return theirs && *theirs ? 0 : set(name, value, diag);
}

/* In each of these lists, a later item overrides an earlier one. */
static int prepend(const char *name, const char *ours, const char *separator, struct jit_diag *diag)
{
	const char *theirs = getenv(name);
	struct jit_buf value = { 0 };
	int err;

	jit_buf__printf(&value, "%s%s%s", ours, theirs && *theirs ? separator : "", theirs ?: "");
	err = value.failed ? -ENOMEM : set(name, (char *)value.data, diag);
	jit_buf__free(&value);
	return err;
}

/* The JVM splits JAVA_TOOL_OPTIONS at spaces outside quotes, and knows no escapes. */
static void append_quoted(struct jit_buf *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '"')
			jit_buf__printf(out, "'\"'");
		else
			jit_buf__printf(out, strchr("' \t\n\r\v\f", *text) ? "\"%c\"" : "%c", *text);
	}
}

static int switch_java(const struct jit_switches *switches, struct jit_diag *diag)
{
	struct jit_buf option = { 0 }, value = { 0 };
	int err = -ENOMEM;

	if (!switches->agent)
		return 0;
	jit_buf__printf(&option, "-agentpath:%s=", switches->agent);
	jit_agent__append_dir(&option, switches->dumps);
	if (!option.failed)
		append_quoted(&value, (char *)option.data);
	if (switches->frame_pointers)
		jit_buf__printf(&value, " -XX:+PreserveFramePointer");
	if (!option.failed && !value.failed)
		err = prepend("JAVA_TOOL_OPTIONS", (char *)value.data, " ", diag);
	jit_buf__free(&option);
	jit_buf__free(&value);
	return err;
}

/*
 * V8 buffers its dump, so a signal loses the last functions, which tend to be the hot ones; and
 * it writes none in a read-only folder. The map covers both cases.
 */
static int switch_node(const struct jit_switches *switches, struct jit_diag *diag)
{
	(void)switches;
	return prepend("NODE_OPTIONS",
		       "--perf-prof --perf-basic-prof --interpreted-frames-native-stack", " ", diag);
}

/* Python 3.12 knows only the first, which writes a map. From 3.13 on the second overrides it. */
static int switch_python(const struct jit_switches *switches, struct jit_diag *diag)
{
	(void)switches;
	if (getenv("PYTHONPERFSUPPORT") || getenv("PYTHON_PERF_JIT_SUPPORT"))
		return 0;
	return set("PYTHONPERFSUPPORT", "1", diag) ?: set("PYTHON_PERF_JIT_SUPPORT", "1", diag);
}

static int set_dotnet_default(const char *setting, const char *value, struct jit_diag *diag)
{
	char name[NAME_MAX];

	snprintf(name, sizeof(name), "COMPlus_%s", setting);
	if (getenv(name))
		return 0;
	snprintf(name, sizeof(name), "DOTNET_%s", setting);
	return set_default(name, value, diag);
}

/* .NET 10's dump ends at the first block of stubs, unless they are logged one by one. */
static int switch_dotnet(const struct jit_switches *switches, struct jit_diag *diag)
{
	return set_dotnet_default("PerfMapEnabled", "1", diag) ?:
	       set_dotnet_default("PerfMapStubGranularity", "2", diag) ?:
	       set_dotnet_default("PerfMapJitDumpPath", switches->dumps, diag);
}

static int switch_julia(const struct jit_switches *switches, struct jit_diag *diag)
{
	return set_default("ENABLE_JITPROFILING", "1", diag) ?:
	       set_default("JITDUMPDIR", switches->dumps, diag);
}

static int switch_erlang(const struct jit_switches *switches, struct jit_diag *diag)
{
	(void)switches;
	return prepend("ERL_AFLAGS", "+JPperf true", " ", diag);
}

/* An empty item in PHP_INI_SCAN_DIR stands for the folder that PHP reads by default. */
static int switch_php(const struct jit_switches *switches, struct jit_diag *diag)
{
	char path[PATH_MAX];
	bool written;
	FILE *file;

	snprintf(path, sizeof(path), "%s/perf-jit.ini", switches->settings);
	file = fopen(path, "wxe");
	if (!file)
		return jit_diag__errno(diag, "cannot create %s", path);
	written = !fchmod(fileno(file), 0644) && fputs(JIT_PHP_SWITCH "\n", file) >= 0;
	if (fclose(file) || !written)
		return jit_diag__errno(diag, "cannot write %s", path);

	snprintf(path, sizeof(path), "%s%s", switches->settings,
		 getenv("PHP_INI_SCAN_DIR") ? "" : ":");
	return prepend("PHP_INI_SCAN_DIR", path, ":", diag);
}

static const struct runtime {
	const char *name, *title;
	const char *files[6];		/* a version may follow each */
	const char *user_switch;
	int (*switch_on)(const struct jit_switches *switches, struct jit_diag *diag);
} runtimes[JIT_RUNTIME_UNKNOWN] = {
	[JIT_RUNTIME_JAVA] = { "java", "Java", { "java", "javac", "libjvm.so" },
			       "-agentpath:" JIT_AGENT_NAME, switch_java },
	[JIT_RUNTIME_NODE] = { "node", "node", { "node", "nodejs", "libnode.so" },
			       "--perf-prof", switch_node },
	[JIT_RUNTIME_PYTHON] = { "python", "Python", { "python", "libpython" },
				 "-X perf_jit (Python 3.13 or later)", switch_python },
	[JIT_RUNTIME_DOTNET] = { "dotnet", ".NET", { "dotnet", "libcoreclr.so" },
				 "DOTNET_PerfMapEnabled=1", switch_dotnet },
	[JIT_RUNTIME_JULIA] = { "julia", "Julia", { "julia", "libjulia.so" },
				"ENABLE_JITPROFILING=1", switch_julia },
	[JIT_RUNTIME_ERLANG] = { "erlang", "Erlang", { "erl", "escript", "elixir", "beam.smp" },
				 "+JPperf true", switch_erlang },
	[JIT_RUNTIME_PHP] = { "php", "PHP", { "php", "php-cgi", "php-fpm", "libphp" },
			      "-d " JIT_PHP_SWITCH " and opcache's JIT on", switch_php },
};

enum jit_runtime jit_runtime__by_name(struct jit_str name)
{
	enum jit_runtime runtime = 0;

	while (runtime < JIT_RUNTIME_UNKNOWN &&
	       !jit_str__equal(name, jit_str(runtimes[runtime].name)))
		runtime++;
	return runtime;
}

/* Whether @name is @stem, with or without a version such as 3.13t or .so.1. */
static bool is_version_of(struct jit_str name, const char *stem)
{
	size_t size = strlen(stem);
	const char *rest;

	if (!jit_str__starts(name, stem))
		return false;
	if (name.size == size)
		return true;
	rest = name.data + size;
	if (jit_str__starts(name, "lib"))
		return *rest == '.' || (*rest >= '0' && *rest <= '9');
	for (; rest < name.data + name.size; rest++) {
		if (!*rest || !strchr(rest == name.data + size ? "0123456789" : "0123456789.dt", *rest))
			return false;
	}
	return true;
}

enum jit_runtime jit_runtime__by_file(struct jit_str path)
{
	struct jit_str name = jit_path__name(path);

	for (enum jit_runtime runtime = 0; runtime < JIT_RUNTIME_UNKNOWN; runtime++) {
		for (const char *const *file = runtimes[runtime].files; *file; file++) {
			if (is_version_of(name, *file))
				return runtime;
		}
	}
	return JIT_RUNTIME_UNKNOWN;
}

enum jit_runtime jit_runtime__of(const struct jit_process *process)
{
	enum jit_runtime runtime = JIT_RUNTIME_UNKNOWN;

	for (uint32_t i = 0; i < process->mappings.count && runtime == JIT_RUNTIME_UNKNOWN; i++)
		runtime = jit_runtime__by_file(jit_str(process->mappings.at[i].name));
	return runtime;
}

const char *jit_runtime__title(enum jit_runtime runtime)
{
	return runtimes[runtime].title;
}

/* PHP's code keeps other things in that register, and perf drops the chains that come of it. */
bool jit_runtime__needs_dwarf(enum jit_runtime runtime)
{
	return runtime == JIT_RUNTIME_PYTHON || runtime == JIT_RUNTIME_PHP;
}

const char *jit_runtime__switch(enum jit_runtime runtime)
{
	return runtimes[runtime].user_switch;
}

int jit_switches__apply(const struct jit_switches *switches, struct jit_diag *diag)
{
	int err = 0;

	for (size_t i = 0; i < JIT_COUNT(runtimes) && !err; i++) {
		if (switches->runtimes & 1U << i)
			err = runtimes[i].switch_on(switches, diag);
	}
	return err;
}
