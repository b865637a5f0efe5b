// SPDX-License-Identifier: GPL-2.0
#include "jvm-flags.h"

#include <glob.h>

#include "../../base/file.h"

#define RESTART "restart it under perf jit record"
#define BETWEEN_OPTIONS " \t\r\n\"'"

struct flag {
	const struct jit_running *jvm;
	const char *name;
	bool is_on;
};

/* Notes the last "+NAME" or "-NAME" among the words of @text. */
static void scan(struct flag *flag, const char *text)
{
	for (const char *at = strstr(text, flag->name); at; at = strstr(at + 1, flag->name)) {
		if (at > text && (at[-1] == '+' || at[-1] == '-'))
			flag->is_on = at[-1] == '+';
	}
}

/* An option may name a file that holds more of them. */
static void scan_file(struct flag *flag, struct jit_str option)
{
	struct jit_buf text = { 0 };
	char path[PATH_MAX];

	if ((jit_str__take(&option, "@") || jit_str__take(&option, "-XX:Flags=") ||
	     jit_str__take(&option, "-XX:VMOptionsFile=")) && option.size &&
	    jit_path(path, "/proc/%d/%s/%.*s", flag->jvm->pid, option.data[0] == '/' ? "root" : "cwd",
		     (int)option.size, option.data) && !jit_proc__read(&text, path))
		scan(flag, (char *)text.data);
	jit_buf__free(&text);
}

/* Scans those of the NUL-separated texts in the JVM's @file in /proc that start with @prefix. */
static void scan_proc(struct flag *flag, const char *file, const char *prefix)
{
	struct jit_buf all = { 0 };
	char path[PATH_MAX];

	if (!jit_path(path, "/proc/%d/%s", flag->jvm->pid, file) || jit_proc__read(&all, path))
		all.size = 0;
	for (size_t at = 0; at < all.size; at += strlen((char *)all.data + at) + 1) {
		struct jit_str text = jit_str((char *)all.data + at);

		if (!jit_str__take(&text, prefix))
			continue;
		for (const char *word = text.data; *word; word += strspn(word, BETWEEN_OPTIONS)) {
			size_t size = *prefix ? strcspn(word, BETWEEN_OPTIONS) : text.size;

			scan_file(flag, (struct jit_str){ word, size });
			word += size;
		}
		scan(flag, text.data);
	}
	jit_buf__free(&all);
}

/* The JVM reads its options in this order, and the last one counts. */
static bool is_on(const struct jit_running *jvm, const char *name)
{
	struct flag flag = { jvm, name, false };

	scan_proc(&flag, "environ", "JAVA_TOOL_OPTIONS=");
	scan_proc(&flag, "environ", "JDK_JAVA_OPTIONS=");
	scan_proc(&flag, "cmdline", "");
	scan_proc(&flag, "environ", "_JAVA_OPTIONS=");
	return flag.is_on;
}

/* Whether any of the files that match @pattern passes @test. */
static bool any_file(const char *pattern, bool (*test)(const struct jit_buf *content))
{
	bool found = false;
	glob_t paths;

	if (glob(pattern, GLOB_NOSORT, NULL, &paths))
		return false;
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		struct jit_buf content = { 0 };

		found = !jit_proc__read(&content, paths.gl_pathv[i]) && test(&content);
		jit_buf__free(&content);
	}
	globfree(&paths);
	return found;
}

/*
 * A program that embeds a JVM hands it options that /proc does not show, but the JVM's counters
 * do. This one is a string of digits, and the first says whether it can be attached to.
 */
static bool counters_forbid(const struct jit_buf *counters)
{
	static const char name[] = "sun.rt.jvmCapabilities";
	const uint8_t *at = memmem(counters->data, counters->size, name, sizeof(name));

	return at && at[sizeof(name)] == '0';
}

/* The kernel keeps 15 characters of a thread's name. */
static bool is_signal_dispatcher(const struct jit_buf *name)
{
	return jit_str__starts(jit_str((char *)name->data), "Signal Dispatch");
}

/* Old JVMs leave all their threads with the name of the program. */
static bool is_named_by_hotspot(const struct jit_buf *name)
{
	return jit_str__starts(jit_str((char *)name->data), "VM Thread");
}

const char *jit_jvm__objection(const struct jit_running *jvm)
{
	char counters[PATH_MAX], names[PATH_MAX];

	jit_path(counters, "/proc/%d/root/tmp/hsperfdata_*/%d", jvm->pid, jvm->own_pid);
	jit_path(names, "/proc/%d/task/*/comm", jvm->pid);
	if (jvm->is_openj9)
		return "it is OpenJ9, and only HotSpot can be attached to";
	if (is_on(jvm, "DisableAttachMechanism") || any_file(counters, counters_forbid))
		return "it runs with -XX:+DisableAttachMechanism; " RESTART;
	if (!jvm->catches_quit ||
	    (any_file(names, is_named_by_hotspot) && !any_file(names, is_signal_dispatcher)))
		return "it does not handle SIGQUIT; if it is still starting try again, or else " RESTART;
	return NULL;
}

bool jit_jvm__keeps_frame_pointers(const struct jit_running *jvm)
{
	return is_on(jvm, "PreserveFramePointer");
}
