/* SPDX-License-Identifier: GPL-2.0 */
/* What a jitdump file says: its code, and where that was from when until when. */
#ifndef JIT_INPUTS_DUMP_H
#define JIT_INPUTS_DUMP_H

#include "../base/table.h"
#include "../model/code.h"
#include "wire.h"

/* A load or a move, in the dump's own clock. */
struct jit_stay {
	uint64_t addr, from, until;
	uint32_t code, pid;
};

enum jit_table_kind { JIT_TABLE_LINES, JIT_TABLE_INLINES, JIT_TABLE_KINDS };

/* The offsets of the records that describe some code; 0 for none. */
struct jit_described {
	uint64_t tables[JIT_TABLE_KINDS];
	uint64_t unwinding;
};

/* A table that has yet to be paired with its code. */
struct jit_loose_table {
	uint64_t offset, addr;
	uint64_t first_row;	/* its address, less @addr */
	uint32_t next_code;	/* the first that was loaded after it */
	enum jit_table_kind kind;
	bool before_gap;	/* damage or the end of the file follows it, and may have taken its load */
};

struct jit_dump {
	struct jit_source source;
	struct jit_wire wire;
	JIT_ARRAY(struct jit_code) codes;
	JIT_ARRAY(struct jit_described) described;	/* for each of @codes */
	JIT_ARRAY(struct jit_stay) stays;
	JIT_ARRAY(struct jit_loose_table) loose;	/* only while it is read */
	uint64_t first_time, last_time;			/* of @stays */
	uint64_t line_bias;
	struct jit_table scripts;	/* see quirks.c */
	unsigned int hotspot_signs;	/* the same */
	bool has_bad_table;		/* and has said so */
};

/* Reads @dump->source.file. Damage gives warnings. Returns 0 or -ENOMEM. */
int jit_dump__read(struct jit_dump *dump, struct jit_diag *diag);
/* Closes the file too. Accepts NULL. */
void jit_dump__delete(struct jit_dump *dump);

/* Gives each of @dump->loose to its code; see pairing.c. Returns 0 or -ENOMEM. */
int jit_dump__pair_tables(struct jit_dump *dump);
/* The @decode of a dump's source; see tables.c. */
int jit_dump__decode(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag);
/* A row of the code at @base. */
struct jit_row jit_row__from_wire(const struct jit_wire_row *wire, uint64_t base);

#endif /* JIT_INPUTS_DUMP_H */
