// SPDX-License-Identifier: GPL-2.0
#include "command.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../base/file.h"

#define MAX_SCRIPT 16384
/* How many scripts are read in search of a runtime. Scripts may name one another. */
#define MAX_SCRIPTS 16
#define BETWEEN_WORDS " \t\n\"'`;&|()={}"

struct search {
	char (*scripts)[MAX_SCRIPT];	/* the text of each, in the order in which they were named */
	size_t count;
};

static int check_program(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return errno == EACCES ? -EACCES : -ENOENT;
	return S_ISREG(file.st_mode) && !access(path, X_OK) ? 0 : -EACCES;
}

int jit_command__find(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH");
	int err = -ENOENT;

	if (strchr(name, '/')) {
		snprintf(path, PATH_MAX, "%s", name);
		return check_program(path);
	}
	if (!folders)
		folders = "/bin:/usr/bin";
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

/* Reads the start of a regular file as a C string. Returns whether there was anything. */
static bool read_start(const char *path, char *text, size_t room)
{
	struct stat st;
	int fd = stat(path, &st) || !S_ISREG(st.st_mode) ? -1 : jit_open_regular(path);
	ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);

	if (fd >= 0)
		close(fd);
	text[size > 0 ? size : 0] = '\0';
	return size > 0;
}

static void add_if_script(struct search *search, const char *path, bool is_program)
{
	char *text;

	if (!search->scripts || search->count == MAX_SCRIPTS)
		return;
	text = search->scripts[search->count];
	if (!read_start(path, text, MAX_SCRIPT))
		return;
	if (jit_str__starts(jit_str(text), "#!") || jit_str__ends(jit_str(path), ".sh") ||
	    (is_program && !jit_str__starts(jit_str(text), ELFMAG)))
		search->count++;
}

/* A script may well start a database or a browser before the program that is of interest. */
static const struct jit_runtime *runtime_of_word(const char *word)
{
	const struct jit_runtime *runtime = jit_runtime__by_file(jit_str(word));
	const char *name = jit_path__name(jit_str(word)).data;

	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		for (const char *const *wrapper = (*row)->wrappers; wrapper && *wrapper; wrapper++) {
			if (!fnmatch(*wrapper, name, 0))
				return *row;
		}
	}
	return runtime && runtime->switch_on ? runtime : NULL;
}

static const struct jit_runtime *first_runtime_in(struct search *search, const char *text)
{
	const struct jit_runtime *runtime = NULL;
	char word[PATH_MAX];

	while (*text && !runtime) {
		int size = (int)strcspn(text, BETWEEN_WORDS);

		if (text[0] == '#' && text[1] != '!') {
			text = strchrnul(text, '\n');
			continue;
		}
		if (size && jit_path(word, "%.*s", size, text)) {
			runtime = runtime_of_word(word);
			add_if_script(search, word, false);
		}
		text += jit_max(size, 1);
	}
	return runtime;
}

const struct jit_runtime *jit_command__runtime(char *const *command, const char *path)
{
	const struct jit_runtime *runtime = NULL;
	struct search search = { calloc(MAX_SCRIPTS, MAX_SCRIPT), 0 };
	char real[PATH_MAX];
	size_t read = 0;

	add_if_script(&search, path, true);
	/* The program may be a link, of any name, to that of a runtime. */
	if (!search.count && realpath(path, real))
		runtime = runtime_of_word(real);
	for (size_t i = 0; command[i] && !runtime; i++) {
		runtime = first_runtime_in(&search, command[i]);
		while (!runtime && read < search.count)
			runtime = first_runtime_in(&search, search.scripts[read++]);
	}
	free(search.scripts);
	return runtime;
}

bool jit_command__has_other_class(const char *path)
{
	char start[EI_NIDENT] = "";

	return read_start(path, start, sizeof(start)) && !memcmp(start, ELFMAG, SELFMAG) &&
	       start[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
}
