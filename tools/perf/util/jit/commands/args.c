// SPDX-License-Identifier: GPL-2.0
#include "args.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>

/* getopt's key for a word that is no option. */
#define KEY_OF_OPERAND 1

/* A table of options as getopt wants it, with room for --help and the end. */
struct getopt_tables {
	struct option names[JIT_MAX_OPTIONS + 2];
	char letters[sizeof("-:h") + 2 * (size_t)JIT_MAX_OPTIONS];
};

struct parser {
	const struct jit_syntax *syntax;
	struct jit_forwarding *forwarding;	/* or NULL */
	const char *command;
	struct jit_diag *diag;
	bool has_input;
	const struct jit_option *open;	/* the last option, if it takes more */
	bool in_unknown;	/* an operand here is the value of an option that was forwarded */
};

void jit_words__add(struct jit_words *words, const char *word)
{
	words->failed |= jit_array__push(&words->list, word) != 0;
}

pid_t jit_args__take_id(const char **list)
{
	char *end;
	unsigned long long id = strtoull(*list, &end, 10);

	if (!isdigit((unsigned char)**list) || id > INT_MAX || (*end && *end != ','))
		return -1;
	*list = *end ? end + 1 : NULL;
	return (pid_t)id;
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
	return options[index].letter ? options[index].letter : UCHAR_MAX + 1 + index;
}

static int argument_of(const struct jit_option *option)
{
	if (option->forward == JIT_FORWARD_OPTIONAL_VALUE || option->bare)
		return optional_argument;
	if (option->text || option->words || option->forward == JIT_FORWARD_VALUE)
		return required_argument;
	return no_argument;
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
	for (int i = 0; i < JIT_MAX_OPTIONS && options[i].name; i++) {
		int argument = argument_of(&options[i]);

		tables->names[i + 1] = (struct option){
			options[i].name, argument, NULL, key_of(options, i),
		};
		if (options[i].letter)
			*letter++ = options[i].letter;
		if (options[i].letter && argument == required_argument)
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

static void forward(struct jit_buf *words, const struct jit_option *option, const char *value)
{
	jit_buf__printf(words, "--%s", option->name);
	if (value && option->forward != JIT_FORWARD_FLAG)
		jit_buf__printf(words, "=%s", value);
	jit_buf__u8(words, 0);
}

static bool names_a_path(const struct jit_option *option)
{
	return option->letter == 'i' || option->letter == 'o' || option->takes_more ||
	       ((option->text || option->words) && jit_str__starts(jit_str(option->name), "jit-"));
}

static int apply(struct parser *parser, const struct jit_option *option, const char *word)
{
	if (optarg && !*optarg && names_a_path(option))
		return jit_args__refuse(parser->diag, parser->command, "a value must follow %s", word);
	if (option->text && option->letter == 'i' && parser->has_input)
		return jit_args__refuse(parser->diag, parser->command,
					"only one recording can be read, and -i names %s and %s",
					*option->text, optarg);
	parser->has_input |= option->letter == 'i';

	if (option->flag)
		*option->flag = true;
	if (option->text)
		*option->text = optarg ? optarg : option->bare;
	if (option->level)
		*option->level = option->to;
	if (option->forward)
		forward(&parser->forwarding->words, option, optarg);
	if (option->words && jit_array__push(&option->words->list, optarg)) {
		jit_diag__conclude(parser->diag, -ENOMEM);
		return EXIT_FAILURE;
	}
	return JIT_GO_ON;
}

static bool may_forward(const struct jit_forwarding *forwarding, const char *word)
{
	if (!forwarding)
		return false;
	if (!forwarding->has_option)
		return true;
	return word[1] == '-' && forwarding->has_option((struct jit_str){ word, strcspn(word, "=") });
}

/* @word is the argument in which the option stands. */
static int take(struct parser *parser, int key, const char *word)
{
	const struct jit_syntax *syntax = parser->syntax;
	const struct jit_option *option = find_option(syntax->options, key);
	const char letter[] = { '-', (char)optopt, 0 };

	if (key != KEY_OF_OPERAND)
		parser->in_unknown = false;
	if (key != KEY_OF_OPERAND)
		parser->open = option && option->takes_more ? option : NULL;
	else if (parser->open)
		option = parser->open;
	if (option)
		return apply(parser, option, word);
	if (key == 'h') {
		fputs(syntax->usage, stdout);
		return EXIT_SUCCESS;
	}
	if (key == KEY_OF_OPERAND && !parser->in_unknown)
		return take_operand(parser, word);
	if (key != KEY_OF_OPERAND && word[1] != '-')
		word = letter;
	if (key == ':')
		return jit_args__refuse(parser->diag, parser->command, "a value must follow %s", word);
	if (key != KEY_OF_OPERAND && !may_forward(parser->forwarding, word))
		return jit_args__refuse(parser->diag, parser->command, "unknown option %s", word);
	jit_buf__string(&parser->forwarding->words, jit_str(word));
	parser->in_unknown = true;
	return JIT_GO_ON;
}

int jit_args__parse_forwarding(const struct jit_syntax *syntax, struct jit_forwarding *forwarding,
			       int argc, char **argv, struct jit_diag *diag)
{
	struct parser parser = {
		.syntax = syntax, .forwarding = forwarding, .command = argv[0], .diag = diag,
	};
	struct getopt_tables tables = { 0 };
	int status = JIT_GO_ON;

	fill_tables(&tables, syntax->options);
	/* A zero makes getopt start afresh, at the first word. */
	optind = 0;
	while (status == JIT_GO_ON) {
		const char *word = argv[jit_max(optind, 1)];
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

int jit_args__parse(const struct jit_syntax *syntax, int argc, char **argv, struct jit_diag *diag)
{
	return jit_args__parse_forwarding(syntax, NULL, argc, argv, diag);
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
