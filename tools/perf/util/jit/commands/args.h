/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines: reading our own, and putting others together. */
#ifndef JIT_COMMANDS_ARGS_H
#define JIT_COMMANDS_ARGS_H

#include "../base/array.h"
#include "../base/diag.h"

#define JIT_EXIT_USAGE 2
/* In place of an exit status: the command has yet to do its work. */
#define JIT_GO_ON (-1)

/* Words that someone else owns. A failure to add one is kept, to be checked once. */
struct jit_words {
	JIT_ARRAY(const char *) list;
	bool failed;
};

void jit_words__add(struct jit_words *words, const char *word);

/* One of the four pointers says what the option does. */
struct jit_option {
	const char *name;
	char letter;			/* or 0 */
	bool *flag;			/* becomes true */
	const char **text;		/* becomes the option's value */
	struct jit_words *words;	/* gains the option's value */
	int *level;			/* becomes @to */
	int to;
};

struct jit_syntax {
	const char *usage;			/* what -h prints */
	const struct jit_option *options;	/* ends with a nameless one; -h is implied */
	const char **operand;			/* gets the one other word; NULL allows none */
};

/* @argv starts with the command's name. Returns JIT_GO_ON or an exit status. */
int jit_args__parse(const struct jit_syntax *syntax, int argc, char **argv, struct jit_diag *diag);

/* Reports bad usage of `perf jit @command`, and returns JIT_EXIT_USAGE. */
int jit_args__refuse(struct jit_diag *diag, const char *command, const char *format, ...)
	JIT_PRINTF(3, 4);

/* @text as one word of a command that the user is told to run. It is kept in @room. */
const char *jit_shell_word(struct jit_buf *room, const char *text);

#endif /* JIT_COMMANDS_ARGS_H */
