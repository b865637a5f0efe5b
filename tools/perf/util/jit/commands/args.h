/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines: reading our own, and putting others together. */
#ifndef JIT_COMMANDS_ARGS_H
#define JIT_COMMANDS_ARGS_H

#include <sys/types.h>

#include "../base/array.h"
#include "../base/diag.h"

#define JIT_EXIT_USAGE 2
/* In place of an exit status: the command has yet to do its work. */
#define JIT_GO_ON (-1)
/* Of one command. */
#define JIT_MAX_OPTIONS 32

/* Words that someone else owns. A failure to add one is kept, to be checked once. */
struct jit_words {
	JIT_ARRAY(const char *) list;
	bool failed;
};

/* Appends @word, or sets @failed. */
void jit_words__add(struct jit_words *words, const char *word);

/* What becomes of an option that is another program's: it joins struct jit_forwarding. */
enum jit_forward {
	JIT_FORWARD_NOT,
	JIT_FORWARD_FLAG,
	JIT_FORWARD_VALUE,
	JIT_FORWARD_OPTIONAL_VALUE,
};

/* At most one of the pointers, or @forward, says what the option does. */
struct jit_option {
	const char *name;
	char letter;			/* or 0 */
	bool *flag;			/* becomes true */
	const char **text;		/* becomes the option's value */
	struct jit_words *words;	/* gains the option's value */
	int *level;			/* becomes @to */
	int to;
	const char *bare;		/* with @text: the value may be left out, and is then this */
	bool takes_more;		/* with @words: it gains the operands that follow it too */
	enum jit_forward forward;
};

struct jit_syntax {
	const char *usage;			/* what -h prints */
	const struct jit_option *options;	/* ends with a nameless one; -h is implied */
	const char **operand;			/* gets the one other word; NULL allows none */
};

/*
 * @argv starts with the command's name. Returns JIT_GO_ON or an exit status. Of two values for one
 * @text the later counts, except that a second -i is refused: both were meant to be read.
 */
int jit_args__parse(const struct jit_syntax *syntax, int argc, char **argv, struct jit_diag *diag);

struct jit_forwarding {
	struct jit_buf words;			/* for the other program, each with a NUL */
	/* Whether it has the long option @name. If NULL, it is given every unknown option. */
	bool (*has_option)(struct jit_str name);
};

/* The same for a command that also takes another program's options, and the words after those. */
int jit_args__parse_forwarding(const struct jit_syntax *syntax, struct jit_forwarding *forwarding,
			       int argc, char **argv, struct jit_diag *diag);

/* Takes the first id off a @list like "12,345", which is NULL after the last. Returns -1 if it is none. */
pid_t jit_args__take_id(const char **list);

/* Reports bad usage of `perf jit @command`, and returns JIT_EXIT_USAGE. */
int jit_args__refuse(struct jit_diag *diag, const char *command, const char *format, ...)
	JIT_PRINTF(3, 4);

/* @text as one word of a command that the user is told to run. It is kept in @room. */
const char *jit_shell_word(struct jit_buf *room, const char *text);

#endif /* JIT_COMMANDS_ARGS_H */
