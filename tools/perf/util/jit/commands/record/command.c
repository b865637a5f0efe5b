// SPDX-License-Identifier: GPL-2.0
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../spawn.h"

#define MAX_SCRIPT 16384
#define BETWEEN_WORDS " \t\n\"'`;&|()={}"

static int check_program(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return errno == EACCES ? -EACCES : -ENOENT;
	return S_ISREG(file.st_mode) && !access(path, X_OK) ? 0 : -EACCES;
}

int jit_command__find(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
	int err = -ENOENT;

	if (strchr(name, '/')) {
		snprintf(path, PATH_MAX, "%s", name);
		return check_program(path);
	}
	do {
		int size = (int)strcspn(folders, ":");

		snprintf(path, PATH_MAX, "%.*s%s%s", size, folders, size ? "/" : "", name);
		if (!check_program(path))
			return 0;
		if (*name && !access(path, F_OK))
			err = -EACCES;
		folders += size;
	} while (*folders++);
	return err;
}

/* The runtime that a word of a command line or a script starts. */
static enum jit_runtime runtime_of_word(struct jit_str word)
{
	static const char *const python_tools[] = { "pytest", "uv", "poetry", "pipenv", "tox" };

	for (size_t i = 0; i < JIT_COUNT(python_tools); i++) {
		if (jit_str__equal(word, jit_str(python_tools[i])))
			return JIT_RUNTIME_PYTHON;
	}
	return jit_str__ends(word, ".py") ? JIT_RUNTIME_PYTHON : jit_runtime__by_file(word);
}

static enum jit_runtime first_runtime_in(const char *text)
{
	enum jit_runtime runtime = JIT_RUNTIME_UNKNOWN;

	while (*text && runtime == JIT_RUNTIME_UNKNOWN) {
		struct jit_str word = { text, strcspn(text, BETWEEN_WORDS) };
		bool is_comment = text[0] == '#' && text[1] != '!';

		if (!is_comment)
			runtime = runtime_of_word(word);
		text = is_comment ? strchrnul(text, '\n') : text + (word.size ?: 1);
	}
	return runtime;
}

static enum jit_runtime runtime_of_script(const char *path, bool is_program)
{
	char text[MAX_SCRIPT];
	struct stat status;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return JIT_RUNTIME_UNKNOWN;
	file = fopen(path, "re");
	if (!file)
		return JIT_RUNTIME_UNKNOWN;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	if (jit_str__starts(jit_str(text), "#!") || jit_str__ends(jit_str(path), ".sh") ||
	    (is_program && !jit_str__starts(jit_str(text), "\177ELF")))
		return first_runtime_in(text);
	return JIT_RUNTIME_UNKNOWN;
}

static bool python_has_frame_pointers(const char *path)
{
	static const char question[] =
		"import sys, sysconfig\n"
		"flags = sysconfig.get_config_var('PY_CORE_CFLAGS') or ''\n"
		"sys.exit('-fno-omit-frame-pointer' not in flags)\n";
	const char *const argv[] = { path, "-I", "-S", "-B", "-c", question, NULL };
	struct jit_diag silent = { 0 };

	return !jit_run(argv, JIT_SPAWN_QUIET, NULL, &silent);
}

bool jit_command__needs_dwarf(char *const *command, const char *path)
{
	enum jit_runtime runtime = jit_runtime__by_file(jit_str(path));

	if (runtime == JIT_RUNTIME_PYTHON)
		return !python_has_frame_pointers(path);
	for (size_t i = 0; command[i] && runtime == JIT_RUNTIME_UNKNOWN; i++) {
		runtime = first_runtime_in(command[i]);
		if (runtime == JIT_RUNTIME_UNKNOWN)
			runtime = runtime_of_script(i ? command[i] : path, !i);
	}
	return jit_runtime__needs_dwarf(runtime);
}
