// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "env.h"
#include "hotspot.h"
#include "roles.h"
#include "runtimes.h"

/* The agent splits its options at commas, unless a backslash precedes them. */
static void append_path(struct jit_buf *out, const char *key, const char *path)
{
	jit_buf__printf(out, "%s=", key);
	for (; *path; path++)
		jit_buf__printf(out, "%s%c", *path == ',' || *path == '\\' ? "\\" : "", *path);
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
	append_path(&option, "dir", switches->dumps);
	append_path(&option, ",lease", switches->lease);
	if (!option.failed)
		append_quoted(&value, (char *)option.data);
	if (switches->frame_pointers)
		jit_buf__printf(&value, " -XX:+PreserveFramePointer");
	if (!option.failed && !value.failed)
		err = jit_env__prepend("JAVA_TOOL_OPTIONS", (char *)value.data, " ", diag);
	jit_buf__free(&option);
	jit_buf__free(&value);
	return err;
}

const struct jit_runtime jit_runtime_java = {
	.name = "java",
	.title = "Java",
	.roles = &jit_roles_java,
	.files = JIT_TEXTS("java", "javac", "libjvm.so"),
	.wrappers = JIT_TEXTS("*.jar", "mvn", "mvnw", "gradle", "gradlew", "ant", "sbt", "scala",
			      "scalac", "kotlin", "kotlinc", "groovy", "clojure", "lein", "jruby",
			      "jar", "javadoc", "javap", "jdeps", "jlink", "jshell", "jwebserver",
			      "catalina.sh", "$JAVA", "$JAVACMD", "$JAVA_HOME"),
	.user_switch = "-agentpath:libperf-jvmti.so",
	.switch_on = switch_java,
	.variable = "JAVA_TOOL_OPTIONS",
	.other_variables = "JDK_JAVA_OPTIONS _JAVA_OPTIONS",
	/* A JVM that may write a class-data archive or an AOT cache refuses to start with an agent. */
	.conflicts = "*-Xshare:dump *-XX:ArchiveClassesAtExit=* *-XX:+AutoCreateSharedArchive "
		     "*-XX:+RecordDynamicDumpInfo *-XX:AOTCacheOutput=* *-XX:AOTMode=create",
	.agent_host = "libjvm.so",
	.resolves_from_copies = true,
	.interpreter = JIT_TEXTS("Interpreter", "Interpreter[ :]*"),
	.stubs = JIT_TEXTS("* stub", "* stub *", "* stubs", "*_stub", "*I2C/C2I adapters*",
			   "* chunks", "*Blob", "java.lang.invoke.MethodHandle.linkTo*",
			   "java.lang.invoke.MethodHandle.invokeBasic(*"),
	.tiers = { [JIT_TIER_BASELINE] = JIT_TEXTS("C1"),
		   [JIT_TIER_OPTIMIZED] = JIT_TEXTS("C2", "JVMCI") },
	.wrote = jit_hotspot__wrote,
	.write_rules = jit_hotspot__write_rules,
	.find_method = jit_hotspot__find_method,
	.for_lines = "compile the classes without -g:none",
	.for_interpreter = "record with copies of the stack (`perf jit record` without -g, or --call-graph dwarf), which say what it runs",
	.for_stacks = "run java with -XX:+PreserveFramePointer, and record with -g",
};
