// SPDX-License-Identifier: GPL-2.0
#include "options.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLANKS " \t\r\n\"'"
/* How much of a file of arguments is searched. It is read onto a stack that may be small. */
#define MAX_ARGUMENT_FILE 8192

/* Copies the start of the next word before @end to @word, and moves @text past it. */
static bool take_word(const char **text, const char *end, char word[JIT_MAX_OPTION])
{
	int size;

	*text += strspn(*text, BLANKS);
	if (*text >= end)
		return false;
	size = (int)strcspn(*text, BLANKS);
	snprintf(word, JIT_MAX_OPTION, "%.*s", size, *text);
	*text += size;
	return true;
}

static bool matches(const char *patterns, const char *word)
{
	const char *end = strchr(patterns, 0);
	char pattern[JIT_MAX_OPTION];

	while (take_word(&patterns, end, pattern)) {
		if (!fnmatch(pattern, word, 0))
			return true;
	}
	return false;
}

static bool find_in_text(const char *patterns, const char *text, const char *end, char *found)
{
	while (take_word(&text, end, found)) {
		if (found[0] == '#')
			text += strcspn(text, "\n");
		else if (matches(patterns, found))
			return true;
	}
	return false;
}

/* Reading a pipe, as in @<(...), would take the arguments from the program. */
static bool find_in_file(const char *patterns, const char *path, char *found)
{
	char text[MAX_ARGUMENT_FILE];
	struct statx st;
	ssize_t size;
	int fd;

	/* Before glibc 2.33, no symbol was called stat. */
	if (syscall(SYS_statx, AT_FDCWD, path, 0, STATX_TYPE, &st) || !S_ISREG(st.stx_mode))
		return false;
	fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[size > 0 ? size : 0] = 0;
	return find_in_text(patterns, text, strchr(text, 0), found);
}

static bool find_in_variables(const char *const *rule, char *found)
{
	const char *patterns = rule[JIT_RULE_OPTIONS], *names = rule[JIT_RULE_VARIABLES];
	const char *value = getenv(rule[JIT_RULE_VARIABLE]), *end = strchr(names, 0);
	const char *ours = value ? strstr(value, rule[JIT_RULE_OURS]) : NULL;
	char name[JIT_MAX_OPTION];

	if (ours && find_in_text(patterns, value, ours, found))
		return true;
	if (ours)
		value = ours + strlen(rule[JIT_RULE_OURS]);
	while (!value || !find_in_text(patterns, value, strchr(value, 0), found)) {
		if (!take_word(&names, end, name))
			return false;
		value = getenv(name);
	}
	return true;
}

/*
 * A runtime's own options end at the script or class that it runs. That is the first word that is
 * neither an option nor, for all that we know, the value of one.
 */
static bool ends_options(const char *word, const char *previous)
{
	return word[0] != '-' && word[0] != '@' && (previous[0] != '-' || strchr(previous, '='));
}

bool jit_rule__find_option(const char *const rule[JIT_RULE_FIELDS], char *const *argv,
			   char found[JIT_MAX_OPTION])
{
	const char *patterns = rule[JIT_RULE_OPTIONS], *ours = rule[JIT_RULE_OUR_ARGUMENT];

	for (int i = 1; argv[0] && argv[i]; i++) {
		if (ends_options(argv[i], argv[i - 1]) && (i > 1 || !rule[JIT_RULE_SUBCOMMANDS][0]))
			break;
		snprintf(found, JIT_MAX_OPTION, "%s", argv[i]);
		/* A word with blanks is a shell's script, whose programs are judged one by one. */
		if (argv[i][0] != '-' && argv[i][0] != '@' && strpbrk(argv[i], " \t\n"))
			continue;
		if (!strcmp(argv[i], ours))
			ours = "";
		else if (argv[i][0] == '@' ? find_in_file(patterns, argv[i] + 1, found) :
					     matches(patterns, argv[i]))
			return true;
	}
	return find_in_variables(rule, found);
}
