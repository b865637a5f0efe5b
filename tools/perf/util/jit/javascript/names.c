// SPDX-License-Identifier: GPL-2.0
#include "names.h"

#include <ctype.h>

/* How far from a function's head we look: for its name, and for its class. */
#define NEAR 1024
#define FAR 32768

static const char modifiers[] =
	" export default declare abstract public protected private override readonly static accessor"
	" async get set const let var ";
/* An expression may follow these, so none of them names the function after it. */
static const char operators[] =
	" return yield await throw default else case do new typeof void delete in of instanceof"
	" extends implements ";

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte == '#' || byte & 0x80;
}

static bool is(struct jit_str word, const char *text)
{
	return jit_str__equal(word, jit_str(text));
}

static bool is_among(struct jit_str word, const char *list)
{
	const char *end = strchr(list, 0), *at = list;

	while (word.size && (at = memmem(at + 1, end - at - 1, word.data, word.size))) {
		if (at[-1] == ' ' && at[word.size] == ' ')
			return true;
	}
	return false;
}

/* The byte at @at, or NUL outside the text. */
static char peek(struct jit_str text, size_t at)
{
	return at < text.size ? text.data[at] : 0;
}

static size_t skip(struct jit_str text, size_t at)
{
	while (isspace((unsigned char)peek(text, at)))
		at++;
	return at;
}

static size_t skip_back(struct jit_str text, size_t at)
{
	while (isspace((unsigned char)peek(text, at - 1)))
		at--;
	return at;
}

static size_t start_of(struct jit_str text, struct jit_str word)
{
	return word.data - text.data;
}

/* The part of @text within @reach of byte @at, which is then counted from the start of that part. */
static struct jit_str around(struct jit_str text, size_t *at, size_t reach)
{
	size_t first = jit_sub_capped(*at, reach);

	text.size = jit_min(text.size, *at + reach);
	*at -= first;
	return jit_str__after(text, first);
}

struct jit_str jit_js__word(struct jit_str text, size_t at)
{
	size_t size = 0;

	while (size < NEAR && is_word_byte(peek(text, at + size)))
		size++;
	return (struct jit_str){ text.data + at, isdigit((unsigned char)peek(text, at)) ? 0 : size };
}

bool jit_js__starts_token(struct jit_str text, size_t at)
{
	return !isspace((unsigned char)peek(text, at)) &&
	       !(is_word_byte(peek(text, at)) && is_word_byte(peek(text, at - 1)));
}

/* The word that ends before @at and any blanks. If there is none, an empty one in its place. */
static struct jit_str word_before(struct jit_str text, size_t at)
{
	size_t end = skip_back(text, at), start = end;

	while (is_word_byte(peek(text, start - 1)))
		start--;
	/* Only at the very start can the word have been cut off, and then it is a long one. */
	if (end - start >= NEAR / 2 || isdigit((unsigned char)peek(text, start)))
		start = end;
	return (struct jit_str){ text.data + start, end - start };
}

static size_t line_start(struct jit_str text, size_t at)
{
	const char *end = memrchr(text.data, '\n', at);

	return end ? end + 1 - text.data : 0;
}

/* Moves @at past words such as "export" and "async", and returns the word there. */
static struct jit_str skip_modifiers(struct jit_str text, size_t *at)
{
	for (;;) {
		struct jit_str word = jit_js__word(text, *at);
		size_t next = skip(text, *at + word.size);

		if (peek(text, *at) == '*')
			next = skip(text, *at + 1);
		else if (!is_among(word, modifiers) ||
			 !(is_word_byte(peek(text, next)) || peek(text, next) == '*'))
			return word;
		*at = next;
	}
}

/* In "const f: Type = ", which ends at @equals, only the start of the line shows the name. */
static struct jit_str typed_target(struct jit_str text, size_t equals)
{
	size_t at = skip(text, line_start(text, equals));
	struct jit_str word = skip_modifiers(text, &at);

	at = skip(text, at + word.size);
	if (peek(text, at) == '?' || peek(text, at) == '!')
		at++;
	if (peek(text, at) != ':')
		return jit_str("");
	/* Another assignment on the way means that this is not the declaration's own. */
	for (; at < equals; at++) {
		if (text.data[at] == '=' && peek(text, at + 1) != '>')
			return jit_str("");
	}
	return word;
}

static bool may_be_in_comment(struct jit_str text, size_t at)
{
	size_t line = skip(text, line_start(text, at));

	return line < at && (peek(text, line) == '*' || memmem(text.data + line, at - line, "//", 2));
}

/* Whether a statement, a member or a parameter begins at @at. If not, that may be in a type. */
static bool begins_item(struct jit_str text, size_t at, const char *after)
{
	size_t before = skip_back(text, at);
	char previous = peek(text, before - 1);

	if (!previous || strchr(after, previous) || is_among(word_before(text, at), modifiers))
		return true;
	if (before > line_start(text, at))
		return false;
	return may_be_in_comment(text, before - 1) || !strchr(":|&>?.", previous);
}

/* The variable or property to which the expression at @at is assigned. */
static struct jit_str target_of(struct jit_str text, size_t at)
{
	size_t sign = skip_back(text, at) - 1, start;
	struct jit_str word, typed;

	if ((peek(text, sign) != '=' && peek(text, sign) != ':') || may_be_in_comment(text, sign))
		return jit_str("");
	word = word_before(text, sign);
	start = start_of(text, word);
	/* Any other colon is the one of "test ? word :". */
	if (text.data[sign] == ':')
		return begins_item(text, start, "{,") ? word : jit_str("");
	typed = typed_target(text, sign);
	if (typed.size)
		return typed;
	while (peek(text, start - 1) == '.' && word_before(text, start - 1).size)
		start = start_of(text, word_before(text, start - 1));
	return begins_item(text, start, "{},;(=") ? word : jit_str("");
}

static bool is_arrow_parameter(struct jit_str text, size_t at)
{
	at = skip(text, at + jit_js__word(text, at).size);
	return peek(text, at) == '=' && peek(text, at + 1) == '>';
}

struct jit_js_head jit_js__head_before(struct jit_str all, size_t at)
{
	struct jit_str text = around(all, &at, NEAR), name = jit_str(""), word;
	size_t start = at, end = skip_back(text, at);

	if (peek(text, at) == '(') {
		word = word_before(text, at);
		if (word.size && !is(word, "function") && !is(word, "async") &&
		    !is_among(word, operators)) {
			name = word;
			start = start_of(text, word);
			end = skip_back(text, start);
		}
		if (peek(text, end - 1) == '*')
			end--;
		word = word_before(text, end);
		if (is(word, "function"))
			start = start_of(text, word);
	} else if (is(jit_js__word(text, at), "class")) {
		name = jit_js__name_after(text, at);
	}
	word = word_before(text, start);
	if (is(word, "async"))
		start = start_of(text, word);
	return (struct jit_js_head){
		start + start_of(all, text), name.size ? name : target_of(text, start),
	};
}

/* Where the brackets that open at @at have closed, or the end of the text. */
static size_t skip_brackets(struct jit_str text, size_t at, char open, char close)
{
	size_t depth = 0;

	while (peek(text, at) == open || (depth && at < text.size)) {
		/* The > of an arrow closes nothing. */
		if (text.data[at] == close && text.data[at - 1] != '=')
			depth--;
		else if (text.data[at] == open)
			depth++;
		at++;
		if (!depth)
			break;
	}
	return skip(text, at);
}

/* Whether parameters begin at @at, and a body or a type follows them. If not, it is a call. */
static bool declares_method(struct jit_str text, size_t at)
{
	at = skip_brackets(text, skip(text, at), '<', '>');
	if (peek(text, at) != '(')
		return false;
	at = skip_brackets(text, at, '(', ')');
	return peek(text, at) == '{' || peek(text, at) == ':';
}

struct jit_str jit_js__name_after(struct jit_str all, size_t start)
{
	struct jit_str text = around(all, &start, NEAR), word;
	size_t at = start;

	word = skip_modifiers(text, &at);
	if (is(word, "function") || is(word, "class")) {
		at = skip(text, at + word.size);
		word = jit_js__word(text, peek(text, at) == '*' ? skip(text, at + 1) : at);
		if (word.size && !is_among(word, operators))
			return word;
	} else if (word.size && !is(word, "async") && !is_arrow_parameter(text, at)) {
		if (declares_method(text, at + word.size))
			return is_among(word, " if for while switch catch with ") ? jit_str("") : word;
		/* A minifier drops the brackets round one parameter, and points to that parameter. */
		start = skip_back(text, start) - 1;
		if (peek(text, start) != '(')
			return jit_str("");
	} else if (!word.size && peek(text, at) != '(' && peek(text, at) != '<') {
		return jit_str("");
	}
	word = word_before(text, start);
	return target_of(text, is(word, "async") ? start_of(text, word) : start);
}

/* Where the brackets that close just before @at were opened; or @at. */
static size_t open_bracket(struct jit_str text, size_t at)
{
	size_t depth = 0;

	for (size_t back = at; back-- && (depth || text.data[back] == ')');) {
		if (text.data[back] == ')')
			depth++;
		else if (text.data[back] == '(' && !--depth)
			return back;
	}
	return at;
}

size_t jit_js__async_owner(struct jit_str all, size_t start)
{
	size_t at = start, end;
	struct jit_str text = around(all, &at, NEAR), word = jit_js__word(text, at);
	const char *call = memrchr(text.data, '(', at);

	if (!is(word, "function") || peek(text, skip(text, at + word.size)) != '*' || !call ||
	    peek(text, skip_back(text, at) - 1) != ',')
		return start;
	at = call - text.data;
	if (!is(jit_js__word(text, at + 1), "this") && !is(jit_js__word(text, at + 1), "void") &&
	    !is(jit_js__word(text, at + 1), "null"))
		return start;
	end = skip_back(text, start_of(text, word_before(text, at)));
	word = word_before(text, end);
	if (is(word, "return") && peek(text, skip_back(text, start_of(text, word)) - 1) == '{')
		end = skip_back(text, skip_back(text, start_of(text, word)) - 1);
	else if (peek(text, end - 1) == '>' && peek(text, end - 2) == '=')
		end = skip_back(text, end - 2);
	else
		return start;
	at = peek(text, end - 1) == ')' ? open_bracket(text, end) : start_of(text, word_before(text, end));
	return at == end ? start : at + start_of(all, text);
}

struct jit_str jit_js__class_around(struct jit_str all, size_t at)
{
	struct jit_str text = around(all, &at, FAR);
	size_t line = line_start(text, at), indent = skip(text, line) - line;

	while (line) {
		size_t end = line - 1;
		struct jit_str word;

		line = line_start(text, end);
		for (at = line; at < end && isspace((unsigned char)text.data[at]);)
			at++;
		if (at == end || at - line >= indent || strchr("{/*", text.data[at]))
			continue;
		word = skip_modifiers(text, &at);
		/* The class may be an expression, as in "const Name = class {". */
		if (peek(text, skip(text, at + word.size)) == '=')
			at = skip(text, skip(text, at + word.size) + 1);
		return is(jit_js__word(text, at), "class") ? jit_js__name_after(text, at) : jit_str("");
	}
	return jit_str("");
}
