/* SPDX-License-Identifier: GPL-2.0 */
/* Flags the faults within a dump's tables of lines, inlined calls and methods. */
#ifndef JIT_COMMANDS_DUMP_TABLES_H
#define JIT_COMMANDS_DUMP_TABLES_H

#include "../../logs/wire.h"
#include "listing.h"

#define jit_listing__flag_record(out, record, ...) \
	jit_listing__flag(out, "byte", (record)->offset, __VA_ARGS__)

/* The offsets in its code that a table speaks of. @least is above @most if there are none. */
struct jit_extent {
	int64_t least, most;
};

/* @allows_line_0 is for a producer that uses it for "no line". */
struct jit_extent jit_check_lines(struct jit_listing *out, const struct jit_wire_record *lines,
				  bool allows_line_0);
/* Flags bad indices, orders and loops. */
struct jit_extent jit_check_inlines(struct jit_listing *out, const struct jit_wire_record *inlines);

/* Flags what is wrong with a record of interpreted methods. */
void jit_check_methods(struct jit_listing *out, const struct jit_wire_record *methods);

/* Whether @text is UTF-8 with no control characters. */
bool jit_is_clean_text(struct jit_str text);

#endif /* JIT_COMMANDS_DUMP_TABLES_H */
