/* SPDX-License-Identifier: GPL-2.0 */
/* Where runtimes' dumps depart from the specification. */
#ifndef JIT_INPUTS_QUIRKS_H
#define JIT_INPUTS_QUIRKS_H

#include "dump.h"

static inline bool jit_quirks__is_v8(const struct jit_dump *dump)
{
	return dump->wire.header.signature == JIT_WIRE_SIGNED_V8;
}

/* A killed V8 leaves a table without its load, which must not go to the code there before. */
static inline bool jit_quirks__tables_come_first(const struct jit_dump *dump)
{
	return jit_quirks__is_v8(dump);
}

/* What the producer added to each address in its line tables. Call before they are paired. */
uint64_t jit_quirks__line_bias(const struct jit_dump *dump);

/* Decodes a line table of V8 into @tables, which has room. Returns 0, -EINVAL or -ENOMEM. */
int jit_quirks__v8_lines(struct jit_dump *dump, const struct jit_code *code,
			 struct jit_wire_record *record, struct jit_tables *tables);

/* Call with the name of each load: some tell who wrote the dump. */
void jit_quirks__note_load(struct jit_dump *dump, struct jit_str name);
/* Marks decoded @tables if their code is HotSpot's, whichever agent logged it. */
void jit_quirks__hotspot_frames(const struct jit_dump *dump, struct jit_tables *tables);

#endif /* JIT_INPUTS_QUIRKS_H */
