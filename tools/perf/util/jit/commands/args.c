// SPDX-License-Identifier: GPL-2.0
#include "args.h"

#include <getopt.h>
#include <limits.h>
#include <stdarg.h>

#define MAX_OPTIONS 16
/* getopt's key for a word that is no option. */
#define KEY_OF_OPERAND 1

/* A table of options as getopt wants it, with room for --help and the end. */
struct getopt_tables {
	struct option names[MAX_OPTIONS + 2];
	char letters[sizeof("-:h") + 2 * (size_t)MAX_OPTIONS];
};

struct parser {
	const struct jit_syntax *syntax;
	const char *command;
	struct jit_diag *diag;
};

void jit_words__add(struct jit_words *words, const char *word)
{
	words->failed |= jit_array__push(&words->list, word) != 0;
}

int jit_args__refuse(struct jit_diag *diag, const char *command, const char *format, ...)
{
	char problem[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(problem, sizeof(problem), format, args);
	va_end(args);
	jit_diag__error(diag, -EINVAL, "%s; see `perf jit %s -h`", problem, command);
	return JIT_EXIT_USAGE;
}

static int key_of(const struct jit_option *options, int index)
{
	return options[index].letter ?: UCHAR_MAX + 1 + index;
}

static const struct jit_option *find_option(const struct jit_option *options, int key)
{
	for (int i = 0; options[i].name; i++) {
		if (key_of(options, i) == key)
			return &options[i];
	}
	return NULL;
}

static void fill_tables(struct getopt_tables *tables, const struct jit_option *options)
{
	/* "-" has operands returned in their turn; ":" tells a missing value apart. */
	char *letter = stpcpy(tables->letters, "-:h");

	tables->names[0] = (struct option){ "help", no_argument, NULL, 'h' };
	for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
		bool takes_value = options[i].text || options[i].words;

		tables->names[i + 1] = (struct option){
			options[i].name, takes_value ? required_argument : no_argument, NULL,
			key_of(options, i),
		};
		if (options[i].letter)
			*letter++ = options[i].letter;
		if (options[i].letter && takes_value)
			*letter++ = ':';
	}
}

static int take_operand(const struct parser *parser, const char *word)
{
	const char **operand = parser->syntax->operand;
	bool may_be_input = !operand && find_option(parser->syntax->options, 'i');

	if (!operand || *operand)
		return jit_args__refuse(parser->diag, parser->command, "unexpected argument %s%s",
					word, may_be_input ? " (a recording is named with -i)" : "");
	*operand = word;
	return JIT_GO_ON;
}

static int apply(const struct jit_option *option, const char *value, struct jit_diag *diag)
{
	if (option->flag)
		*option->flag = true;
	if (option->text)
		*option->text = value;
	if (option->level)
		*option->level = option->to;
	if (option->words && jit_array__push(&option->words->list, value)) {
		jit_diag__conclude(diag, -ENOMEM);
		return EXIT_FAILURE;
	}
	return JIT_GO_ON;
}

/* @word is the argument in which the option stands. */
static int take(const struct parser *parser, int key, const char *word)
{
	const struct jit_option *option = find_option(parser->syntax->options, key);
	const char letter[] = { '-', (char)optopt, 0 };

	if (option)
		return apply(option, optarg, parser->diag);
	if (key == KEY_OF_OPERAND)
		return take_operand(parser, word);
	if (key == 'h') {
		fputs(parser->syntax->usage, stdout);
		return EXIT_SUCCESS;
	}
	return jit_args__refuse(parser->diag, parser->command, "%s %s",
				key == ':' ? "a value must follow" : "unknown option",
				word[1] == '-' ? word : letter);
}

int jit_args__parse(const struct jit_syntax *syntax, int argc, char **argv, struct jit_diag *diag)
{
	const struct parser parser = { syntax, argv[0], diag };
	struct getopt_tables tables = { 0 };
	int status = JIT_GO_ON;

	fill_tables(&tables, syntax->options);
	optind = 0;
	while (status == JIT_GO_ON) {
		const char *word = argv[optind ?: 1];
		int key = getopt_long(argc, argv, tables.letters, tables.names, NULL);

		if (key == -1)
			break;
		status = take(&parser, key, word);
	}
	/* What follows "--". */
	while (status == JIT_GO_ON && optind < argc)
		status = take_operand(&parser, argv[optind++]);
	return status;
}

const char *jit_shell_word(struct jit_buf *room, const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";

	if (*text && !text[strspn(text, plain)])
		return text;
	room->size = 0;
	jit_buf__u8(room, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			jit_buf__printf(room, "'\\''");
		else
			jit_buf__u8(room, *text);
	}
	jit_buf__printf(room, "'");
	return room->failed ? "FILE" : (const char *)room->data;
}
