// SPDX-License-Identifier: GPL-2.0
/*
 * JVMTI lists variables only to an agent that may also read them, and for such an agent the JVM
 * compiles differently. So the table is looked for in a copy of the method's ConstMethod. Its place
 * there differs between versions, but a marker's entry is too particular to be mistaken.
 */
#include "markers.h"

#include <errno.h>
#include <pthread.h>

#include "vm.h"

#define MAX_WORDS (1 << 18)

/* HotSpot's LocalVariableTableElement. The three in the middle are indices in the pool. */
struct variable {
	uint16_t start, length, name, descriptor, signature, slot;
};

static struct {
	bool known;
	uintptr_t const_method, code_size, words;
	size_t header_size;
} layout;

static void find_layout(void)
{
	layout.known = jit_vm__field("Method", "_constMethod", &layout.const_method) &&
		       jit_vm__field("ConstMethod", "_code_size", &layout.code_size) &&
		       jit_vm__field("ConstMethod", "_constMethod_size", &layout.words) &&
		       jit_vm__size("ConstMethod", &layout.header_size);
}

static int add_if_marker(struct jit_inline_markers *markers, const struct variable *variable,
			 const struct jit_str *texts, uint32_t count)
{
	struct jit_inline_marker marker = {
		.start = variable->start, .end = variable->start + variable->length,
	};
	const char *scope;

	if (variable->signature || variable->name >= count || variable->descriptor >= count ||
	    !jit_str__equal(texts[variable->descriptor], jit_str("I")))
		return 0;
	marker.function = texts[variable->name];
	if (jit_str__starts(marker.function, "$i$a$"))
		marker.function.size = 0;
	else if (!jit_str__take(&marker.function, "$i$f$"))
		return 0;
	/* The compiler can be told to number the scopes, as in "$i$f$map\1\24". */
	scope = memchr(marker.function.data, '\\', marker.function.size);
	if (scope)
		marker.function.size = scope - marker.function.data;
	return jit_array__push(&markers->list, marker);
}

int jit_inline_markers__read(struct jit_inline_markers *markers, uintptr_t method,
			     const struct jit_str *texts, uint32_t count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uintptr_t const_method;
	uint16_t code_size;
	uint32_t words;
	size_t size;
	uint8_t *copy;
	int err = 0;

	pthread_once(&once, find_layout);
	if (!method || !layout.known ||
	    !jit_vm__peek(method + layout.const_method, &const_method, sizeof(const_method)) ||
	    !jit_vm__peek(const_method + layout.code_size, &code_size, sizeof(code_size)) ||
	    !jit_vm__peek(const_method + layout.words, &words, sizeof(words)) || !words || words > MAX_WORDS)
		return 0;
	size = words * sizeof(uintptr_t);
	copy = malloc(size);
	if (!copy)
		return -ENOMEM;
	if (!jit_vm__peek(const_method, copy, size))
		size = 0;
	for (size_t at = jit_round_up(layout.header_size + code_size, sizeof(uint16_t));
	     at + sizeof(struct variable) <= size && !err; at += sizeof(uint16_t)) {
		struct variable variable;

		memcpy(&variable, copy + at, sizeof(variable));
		if (variable.start + variable.length <= code_size)
			err = add_if_marker(markers, &variable, texts, count);
	}
	free(copy);
	return err;
}

struct jit_str jit_inline_markers__function(const struct jit_inline_markers *markers, uint32_t bci)
{
	const struct jit_inline_marker *innermost = NULL;

	jit_array__for_each(marker, &markers->list) {
		if (marker->start <= bci && bci < marker->end &&
		    (!innermost || marker->end - marker->start < innermost->end - innermost->start))
			innermost = marker;
	}
	return innermost ? innermost->function : jit_str("");
}
