// SPDX-License-Identifier: GPL-2.0
#include "names.h"

#include <ctype.h>
#include <stdlib.h>

#include "../util/jit/base/cursor.h"

#define REPLACEMENT 0xfffd
#define LAMBDA "$$Lambda"

static struct jit_str slice(struct jit_str text, size_t start, size_t end)
{
	return (struct jit_str){ text.data + start, end - start };
}

static void append(struct jit_buf *out, const char *text)
{
	jit_buf__bytes(out, text, strlen(text));
}

/* Reads one UTF-16 unit, which modified UTF-8 writes in one to three bytes. */
static uint32_t read_unit(struct jit_cursor *in)
{
	uint32_t unit = jit_cursor__u8(in);
	int more = unit >= 0xe0 ? 2 : 1;

	if (unit < 0x80)
		return unit;
	if (unit < 0xc0 || unit >= 0xf0)
		return REPLACEMENT;
	for (unit &= 0x3f >> more; more; more--) {
		if (!jit_cursor__left(in) || (*in->at & 0xc0) != 0x80)
			return REPLACEMENT;
		unit = unit << 6 | (jit_cursor__u8(in) & 0x3f);
	}
	return unit;
}

static uint32_t read_character(struct jit_cursor *in)
{
	uint32_t unit = read_unit(in), low;
	struct jit_cursor ahead = *in;

	if (unit < ' ' || (unit >= 0x7f && unit < 0xa0))
		return REPLACEMENT;
	if (unit < 0xd800 || unit > 0xdfff)
		return unit;
	low = read_unit(&ahead);
	if (unit >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
		return REPLACEMENT;
	*in = ahead;
	return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
}

void jit_java__text(struct jit_buf *out, struct jit_str text)
{
	static const uint8_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	struct jit_cursor in;
	size_t plain = 0;

	while (plain < text.size && text.data[plain] >= ' ' && text.data[plain] <= '~')
		plain++;
	jit_buf__bytes(out, text.data, plain);
	in = jit_cursor(text.data + plain, text.size - plain, false);
	while (jit_cursor__left(&in)) {
		uint32_t character = read_character(&in);
		int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

		jit_buf__u8(out, lead[more] | character >> 6 * more);
		while (more--)
			jit_buf__u8(out, 0x80 | (character >> 6 * more & 0x3f));
	}
}

/*
 * The name inside "L...;". A hidden class has its address appended, after '.' (JDK 15 on) or
 * after '/' (before that, as a number), and up to JDK 20 a lambda's has a serial number too.
 */
static struct jit_str stable_name(struct jit_str signature)
{
	struct jit_str name = signature;
	const char *mark;
	size_t end;

	if (jit_str__starts(name, "L") && jit_str__ends(name, ";"))
		name = slice(name, 1, name.size - 1);
	for (end = name.size; end && name.data[end - 1] != '/' && name.data[end - 1] != '.';)
		end--;
	if (!end || end == name.size || !isdigit((unsigned char)name.data[end]))
		return name;
	name.size = end - 1;
	mark = memmem(name.data, name.size, LAMBDA, strlen(LAMBDA));
	if (mark)
		name.size = mark - name.data + strlen(LAMBDA);
	return name;
}

static void append_dotted(struct jit_buf *out, struct jit_str name)
{
	size_t start = out->size;

	jit_java__text(out, name);
	for (size_t i = start; i < out->size; i++)
		out->data[i] = out->data[i] == '/' ? '.' : out->data[i];
}

void jit_java__class(struct jit_buf *out, struct jit_str signature)
{
	append_dotted(out, stable_name(signature));
}

bool jit_java__is_lambda(struct jit_str signature)
{
	return jit_str__ends(stable_name(signature), LAMBDA);
}

static const char *primitive(char letter)
{
	static const char letters[] = "BCDFIJSZ";
	static const char *const names[] = {
		"byte", "char", "double", "float", "int", "long", "short", "boolean",
	};
	const char *found = memchr(letters, letter, JIT_COUNT(names));

	return found ? names[found - letters] : "?";
}

/* As in source, only java.lang goes without saying: java.util.Date is not java.sql.Date. */
static void append_type_name(struct jit_buf *out, struct jit_str name)
{
	size_t skip = strlen("java/lang/");

	if (jit_str__starts(name, "java/lang/") && !memchr(name.data + skip, '/', name.size - skip))
		name = slice(name, skip, name.size);
	append_dotted(out, name);
}

void jit_java__parameters(struct jit_buf *out, struct jit_str descriptor)
{
	const char *text = descriptor.data;

	append(out, "(");
	for (size_t at = 1; at < descriptor.size && text[at] != ')'; at++) {
		size_t dimensions = 0, start;

		append(out, at > 1 ? ", " : "");
		for (; at + 1 < descriptor.size && text[at] == '['; at++)
			dimensions++;
		if (text[at] == 'L') {
			for (start = ++at; at < descriptor.size && text[at] != ';';)
				at++;
			append_type_name(out, slice(descriptor, start, at));
		} else {
			append(out, primitive(text[at]));
		}
		while (dimensions--)
			append(out, "[]");
	}
	append(out, ")");
}

void jit_java__source(struct jit_buf *out, struct jit_str signature, struct jit_str file)
{
	struct jit_str name = stable_name(signature);
	const char *slash = memrchr(name.data, '/', name.size);

	if (slash)
		jit_java__text(out, slice(name, 0, slash + 1 - name.data));
	jit_java__text(out, file);
}

/* The constant pool, as in section 4.4 of the Java Virtual Machine Specification. */
enum { UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10, INTERFACE_METHOD = 11, PAIR = 12 };

struct constant {
	uint8_t tag;
	uint16_t first, second;
	struct jit_str text;
};

static bool read_pool(struct constant *pool, uint32_t count, struct jit_cursor in)
{
	static const uint8_t sizes[] = {
		0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2,
	};

	for (uint32_t i = 1; i < count; i++) {
		struct constant *constant = &pool[i];
		struct jit_cursor fields;

		constant->tag = jit_cursor__u8(&in);
		if (constant->tag >= sizeof(sizes) || !sizes[constant->tag])
			return false;
		fields = jit_cursor__items(&in, sizes[constant->tag], 1);
		constant->first = jit_cursor__u16(&fields);
		constant->second = jit_cursor__u16(&fields);
		if (constant->tag == UTF8) {
			constant->text.size = constant->first;
			constant->text.data = (const char *)jit_cursor__take(&in, constant->first);
		}
		/* These two take two slots of the pool. */
		if (constant->tag == LONG || constant->tag == DOUBLE)
			i++;
	}
	return jit_cursor__ok(&in);
}

/* The text that the constant at @index, a CLASS or a PAIR, names first. */
static struct jit_str name_at(const struct constant *pool, uint32_t count, uint32_t index, int tag)
{
	if (index >= count || pool[index].tag != tag)
		return jit_str("");
	index = pool[index].first;
	return index < count && pool[index].tag == UTF8 ? pool[index].text : jit_str("");
}

/* Besides its target, such a class calls constructors, and methods that box and unbox. */
static bool is_plumbing(struct jit_str owner, struct jit_str name)
{
	bool constructs = jit_str__equal(name, jit_str("<init>"));

	if (!owner.size || !name.size)
		return true;
	if (constructs && memmem(owner.data, owner.size, LAMBDA, strlen(LAMBDA)))
		return true;
	if (constructs)
		return jit_str__equal(owner, jit_str("java/lang/Object"));
	return jit_str__starts(owner, "java/lang/") && !jit_str__ends(owner, "/String") &&
	       (jit_str__equal(name, jit_str("valueOf")) || jit_str__ends(name, "Value"));
}

void jit_java__lambda_target(struct jit_buf *out, struct jit_str bytes, uint32_t count)
{
	struct constant *pool = calloc(count + 1, sizeof(*pool));

	if (!pool || !read_pool(pool, count, jit_cursor(bytes.data, bytes.size, JIT_HOST_IS_LITTLE)))
		count = 0;
	for (uint32_t i = 1; i < count; i++) {
		struct jit_str owner = name_at(pool, count, pool[i].first, CLASS);
		struct jit_str name = name_at(pool, count, pool[i].second, PAIR);

		if ((pool[i].tag != METHOD && pool[i].tag != INTERFACE_METHOD) ||
		    is_plumbing(owner, name))
			continue;
		append(out, "[");
		if (!jit_str__starts(name, "lambda$")) {
			append_dotted(out, stable_name(owner));
			append(out, "::");
		}
		jit_java__text(out, jit_str__equal(name, jit_str("<init>")) ? jit_str("new") : name);
		append(out, "]");
		break;
	}
	free(pool);
}

struct jit_str *jit_java__pool_texts(struct jit_str bytes, uint32_t count)
{
	struct constant *pool = calloc(count + 1, sizeof(*pool));
	struct jit_str *texts = NULL;

	if (pool && read_pool(pool, count, jit_cursor(bytes.data, bytes.size, JIT_HOST_IS_LITTLE)))
		texts = calloc(count + 1, sizeof(*texts));
	for (uint32_t i = 0; texts && i < count; i++)
		texts[i] = pool[i].tag == UTF8 ? pool[i].text : jit_str("");
	free(pool);
	return texts;
}
