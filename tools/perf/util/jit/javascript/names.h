/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a function's name from the JavaScript or TypeScript around its head. A source map says
 * where a piece of code came from, but not what the function there is called.
 *
 * This is no parser. It knows the usual ways to name a function, looks only at the nearby text, and
 * gives an empty name for anything else. A name points into the text.
 */
#ifndef JIT_JAVASCRIPT_NAMES_H
#define JIT_JAVASCRIPT_NAMES_H

#include "../base/base.h"

struct jit_js_head {
	size_t start;		/* of its first word or, in an arrow function, of its parameters */
	struct jit_str name;	/* its own, or that of what it is assigned to */
};

/* The head of the function whose parameters begin at byte @at. V8 places a function there. */
struct jit_js_head jit_js__head_before(struct jit_str text, size_t at);
/* The name of the function or class whose head starts at byte @at. */
struct jit_str jit_js__name_after(struct jit_str text, size_t at);
/*
 * For older engines, a compiler moves the body of an async function into a generator, as in
 * "f(a) { return run(this, null, function* () {". If such a generator's head starts at byte @at, this
 * is where the parameters of f begin. Otherwise it is @at.
 */
size_t jit_js__async_owner(struct jit_str text, size_t at);
/* The name of the class that has a member at byte @at, as indentation shows it. */
struct jit_str jit_js__class_around(struct jit_str text, size_t at);
/* The identifier that starts at byte @at. */
struct jit_str jit_js__word(struct jit_str text, size_t at);
/* Whether byte @at is neither a blank nor the middle of a word. */
bool jit_js__starts_token(struct jit_str text, size_t at);

#endif /* JIT_JAVASCRIPT_NAMES_H */
