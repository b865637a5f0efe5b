// SPDX-License-Identifier: GPL-2.0
/* The syntax of V8's names. */
#include <ctype.h>

#include "v8.h"

static bool take_tag(struct jit_str *text)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:",
	};

	for (size_t i = 0; i < JIT_COUNT(tags); i++) {
		struct jit_str rest = *text;

		/* "Function::Call" is some other compiler's C++. */
		if (jit_str__take(&rest, tags[i]) && !jit_str__starts(rest, ":")) {
			*text = rest;
			return true;
		}
	}
	return false;
}

/*
 * The mark follows an o in code for on-stack replacement, and a ' follows it in code that is
 * specialised to its context.
 */
static enum jit_tier take_tier(struct jit_str *text)
{
	static const char *const marks[JIT_TIERS] = {
		[JIT_TIER_INTERPRETED] = "~", [JIT_TIER_BASELINE] = "^",
		[JIT_TIER_MIDDLE] = "+", [JIT_TIER_OPTIMIZED] = "*",
	};
	struct jit_str rest = *text;

	jit_str__take(&rest, "o");
	for (enum jit_tier tier = JIT_TIER_INTERPRETED; tier < JIT_TIERS; tier++) {
		if (jit_str__take(&rest, marks[tier])) {
			jit_str__take(&rest, "'");
			*text = rest;
			return tier;
		}
	}
	return JIT_TIER_UNKNOWN;
}

/* Takes ":number" off the end of @text. Returns 0 if there is none. */
static uint32_t take_number(struct jit_str *text)
{
	uint32_t number = 0, unit = 1;
	size_t at = text->size;

	for (; at && isdigit((unsigned char)text->data[at - 1]); at--, unit *= 10)
		number += unit * (text->data[at - 1] - '0');
	if (!at || text->data[at - 1] != ':' || !number)
		return 0;
	text->size = at - 1;
	return number;
}

/* Function names and paths may both hold spaces, but a user's script is absolute or a URL. */
static struct jit_str find_script(struct jit_str head)
{
	const char *space = memmem(head.data, head.size, " /", strlen(" /"));

	if (!space)
		space = memmem(head.data, head.size, " file:", strlen(" file:"));
	if (!space)
		space = memchr(head.data, ' ', head.size);
	return space ? jit_str__after(head, space + 1 - head.data) : jit_str("");
}

bool jit_v8_name__parse(struct jit_v8_name *name, struct jit_str text)
{
	bool is_function = take_tag(&text);

	name->tier = is_function ? take_tier(&text) : JIT_TIER_UNKNOWN;
	name->function = text;
	name->column = take_number(&text);
	name->line = take_number(&text);
	if (!name->line) {
		name->line = name->column;
		name->column = 0;
	}
	name->position_size = name->function.size - text.size;
	name->script = find_script(text);
	name->own = (struct jit_str){ text.data, text.size - name->script.size };
	if (jit_str__ends(name->own, " "))
		name->own.size--;
	return is_function;
}

/*
 * A WebAssembly function is "NAME-INDEX-COMPILER". Nothing names its module, but each module has
 * memory of its own.
 */
static void take_wasm_compiler(struct jit_name *name, const char *ending, enum jit_tier tier)
{
	if (!jit_str__ends(name->function, ending))
		return;
	name->function.size -= strlen(ending);
	name->tier = tier;
	name->identity = JIT_IDENTITY_MEMORY;
}

bool jit_v8__parse_name(struct jit_str text, struct jit_name *name)
{
	struct jit_v8_name parts;

	if (!jit_v8_name__parse(&parts, text))
		return false;
	name->function = parts.function;
	name->tier = parts.tier;
	name->tag = "JS:";
	name->position_size = parts.position_size;
	name->is_anonymous = !parts.function.size || parts.function.data[0] == ' ';
	/* What eval() and new Function() compile has no script, and often no name of its own. */
	if (parts.line && !parts.script.size &&
	    (name->is_anonymous || jit_str__starts(parts.function, "anonymous ")))
		name->identity = JIT_IDENTITY_CODE;
	take_wasm_compiler(name, "-liftoff", JIT_TIER_BASELINE);
	take_wasm_compiler(name, "-turbofan", JIT_TIER_OPTIMIZED);
	return true;
}
