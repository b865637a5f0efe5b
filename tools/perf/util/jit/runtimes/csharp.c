// SPDX-License-Identifier: GPL-2.0
/* A name is "RESULT [ASSEMBLY] Space.Outer`1+Inner[ARGUMENTS]::Method(PARAMETERS)". */
#include "csharp.h"

/* Names that the compiler makes up nest, as that of an async lambda in a local function does. */
#define MAX_NESTING 8

static const struct keyword {
	const char *il, *type, *csharp;
} keywords[] = {
	{ "int8", "System.SByte", "sbyte" },	{ "uint8", "System.Byte", "byte" },
	{ "int16", "System.Int16", "short" },	{ "uint16", "System.UInt16", "ushort" },
	{ "int32", "System.Int32", "int" },	{ "uint32", "System.UInt32", "uint" },
	{ "int64", "System.Int64", "long" },	{ "uint64", "System.UInt64", "ulong" },
	{ "float32", "System.Single", "float" }, { "float64", "System.Double", "double" },
	{ "bool", "System.Boolean", "bool" },	{ "char", "System.Char", "char" },
	{ "string", "System.String", "string" }, { "object", "System.Object", "object" },
	{ "decimal", "System.Decimal", "decimal" },
	/* All reference types share one compilation of generic code. */
	{ "!0", "System.__Canon", "T" },	{ "!!0", "!!0", "U" },
};

static void put(struct jit_buf *out, struct jit_str text)
{
	jit_buf__bytes(out, text.data, text.size);
}

/* Takes off the start of @text, up to one of @stops that is outside the brackets in @pairs. */
static struct jit_str take_until(struct jit_str *text, const char *stops, const char *pairs)
{
	struct jit_str taken = { text->data, 0 };

	for (size_t depth = 0; taken.size < text->size; taken.size++) {
		char letter = text->data[taken.size];
		const char *bracket = letter ? strchr(pairs, letter) : NULL;

		if (!depth && letter && strchr(stops, letter))
			break;
		if (bracket && (bracket - pairs) % 2 == 0)
			depth++;
		else if (bracket && depth)
			depth--;
	}
	*text = jit_str__after(*text, taken.size);
	return taken;
}

static struct jit_str after_last(struct jit_str text, char mark)
{
	const char *found = memrchr(text.data, mark, text.size);

	return found ? jit_str__after(text, found + 1 - text.data) : text;
}

/* A type's name without its namespace. The log has only numbers for generic parameters. */
static void write_word(struct jit_buf *out, struct jit_str word)
{
	for (size_t i = 0; i < JIT_COUNT(keywords); i++) {
		if (jit_str__equal(word, jit_str(keywords[i].il)) ||
		    jit_str__equal(word, jit_str(keywords[i].type))) {
			put(out, jit_str(keywords[i].csharp));
			return;
		}
	}
	if (jit_str__take(&word, "!"))
		jit_buf__u8(out, jit_str__take(&word, "!") ? 'U' : 'T');
	put(out, after_last(word, '.'));
}

/* Types with commas between them. */
static void write_types(struct jit_buf *out, struct jit_str text)
{
	bool at_start = true;

	while (text.size) {
		char mark;

		while (jit_str__take(&text, "class ") || jit_str__take(&text, "valuetype "))
			continue;
		if (at_start && jit_str__take(&text, "[")) {
			take_until(&text, "]", "");
			jit_str__take(&text, "]");
		}
		if (jit_str__take(&text, "native "))
			jit_buf__u8(out, 'n');
		write_word(out, take_until(&text, "`<>[],/+", ""));
		if (jit_str__take(&text, "`"))
			take_until(&text, "<>[],/+", "");
		while (jit_str__take(&text, "[0...")) {
			jit_buf__u8(out, '[');
			while (jit_str__take(&text, ",0..."))
				jit_buf__u8(out, ',');
		}
		if (!text.size)
			break;
		mark = text.data[0];
		text = jit_str__after(text, 1);
		at_start = mark == ',' || mark == '<';
		jit_buf__u8(out, mark == '/' || mark == '+' ? '.' : mark);
		if (mark == ',')
			jit_buf__u8(out, ' ');
	}
}

static void write_parameters(struct jit_buf *out, struct jit_str text)
{
	jit_buf__u8(out, '(');
	while (text.size) {
		struct jit_str type = take_until(&text, ",", "<>[]()");

		if (jit_str__ends(type, "&")) {
			put(out, jit_str("ref "));
			type.size--;
		}
		write_types(out, type);
		if (jit_str__take(&text, ","))
			put(out, jit_str(", "));
	}
	jit_buf__u8(out, ')');
}

/*
 * The compiler names what it makes after the method that holds it: "<Run>b__0_1" is a lambda,
 * "<Run>g__Step|0" a local function, and "<Run>d__3" the class with the body of an async method.
 */
static void write_member(struct jit_buf *out, struct jit_str name, int depth)
{
	if (depth == MAX_NESTING || !jit_str__take(&name, "<")) {
		put(out, name);
		return;
	}
	write_member(out, take_until(&name, ">", "<>"), depth + 1);
	if (jit_str__take(&name, ">b__")) {
		put(out, jit_str(".lambda_"));
		put(out, name);
	} else if (jit_str__take(&name, ">g__")) {
		jit_buf__u8(out, '.');
		put(out, take_until(&name, "|", ""));
	}
}

/* Returns the innermost class. A class that only holds lambdas, as "<>c" does, is left out. */
static struct jit_str write_class(struct jit_buf *out, struct jit_str text)
{
	struct jit_str path = take_until(&text, "[", "<>"), name = path;

	for (const char *dot = ""; path.size; dot = ".") {
		struct jit_str part = take_until(&path, "+", "<>");
		bool is_generic;

		jit_str__take(&path, "+");
		if (jit_str__starts(part, "<>c"))
			continue;
		name = take_until(&part, "`", "<>");
		is_generic = part.size;
		put(out, jit_str(dot));
		write_member(out, name, 0);
		/* The arguments of all the nested classes come in one list, which the first gets. */
		if (is_generic && jit_str__take(&text, "[")) {
			jit_buf__u8(out, '<');
			write_types(out, take_until(&text, "]", "[]"));
			jit_buf__u8(out, '>');
		}
	}
	return name;
}

static void write_method(struct jit_buf *out, struct jit_str class, struct jit_str method,
			 struct jit_str parameters)
{
	bool is_static = jit_str__equal(method, jit_str(".cctor"));
	const char *accessor = NULL;

	if (jit_str__starts(class, "<") && jit_str__equal(method, jit_str("MoveNext"))) {
		put(out, jit_str(" (body)"));
		return;
	}
	jit_buf__u8(out, '.');
	if (is_static || jit_str__equal(method, jit_str(".ctor")))
		method = jit_str__starts(class, "<") ? jit_str("new") : after_last(class, '.');
	/* An explicit implementation has its interface in front. */
	else if (!jit_str__starts(method, "<"))
		method = after_last(method, '.');
	if (jit_str__take(&method, "get_"))
		accessor = ".get";
	else if (jit_str__take(&method, "set_"))
		accessor = ".set";
	write_member(out, method, 0);
	if (accessor)
		put(out, jit_str(accessor));
	else
		write_parameters(out, parameters);
	if (is_static)
		put(out, jit_str(" (static)"));
}

bool jit_csharp__write_name(struct jit_str function, struct jit_buf *out)
{
	const char *colons = memmem(function.data, function.size, "::", strlen("::"));
	struct jit_str head, class, method;

	if (!colons || !jit_str__ends(function, ")"))
		return false;
	head = (struct jit_str){ function.data, colons - function.data };
	class = after_last(head, ' ');
	head.size -= class.size;
	function = jit_str__after(function, colons + strlen("::") - function.data);
	method = take_until(&function, "(", "");
	if (!jit_str__ends(head, "] ") || !jit_str__take(&function, "("))
		return false;
	function.size--;
	write_method(out, write_class(out, class), method, function);
	return true;
}
