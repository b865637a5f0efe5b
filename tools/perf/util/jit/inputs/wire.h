/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a jitdump file, as util/jitdump.c parses them. */
#ifndef JIT_INPUTS_WIRE_H
#define JIT_INPUTS_WIRE_H

#include "../base/cursor.h"

#define JIT_WIRE_MAGIC 0x4a695444
#define JIT_WIRE_HEADER_SIZE 40
#define JIT_WIRE_PREFIX_SIZE 16
#define JIT_WIRE_ARCH_TIMESTAMP 1	/* in the header's flags */
/* Producers that sign the header's padding. */
#define JIT_WIRE_SIGNED_V8 0xdeadbeef
#define JIT_WIRE_SIGNED_LIBJITDUMP 0x4a44554c

enum {
	JIT_WIRE_LOAD = 0,
	JIT_WIRE_MOVE = 1,
	JIT_WIRE_LINES = 2,
	JIT_WIRE_CLOSE = 3,
	JIT_WIRE_UNWINDING = 4,
	JIT_WIRE_INLINES = 0x31504d54,
	JIT_WIRE_PADDING = 0x4a440000,
	JIT_WIRE_UNLOAD = 0x4a440001,
};

struct jit_wire_header {
	uint32_t version, size, machine, signature, pid;
	uint64_t time, flags;
};

/* Only the fields of its kind are set. */
struct jit_wire_record {
	uint32_t id, size;
	uint64_t offset, time;
	struct jit_cursor body;		/* all after the prefix */

	uint64_t addr;			/* load, unload, lines, inlines; move: the new address */
	uint32_t pid, tid;		/* load, move, unload */
	uint64_t vma, code_size, index;	/* load, move */
	uint64_t old_addr;		/* move */
	struct jit_str name;		/* load */
	const uint8_t *code;		/* load */
	uint64_t nr_rows;		/* lines, inlines */
	struct jit_cursor rows;		/* lines: see jit_wire__row(); inlines: 8 bytes each */
	struct jit_cursor positions;	/* inlines: JIT_WIRE_POSITION_SIZE each */
	struct jit_cursor strings;	/* inlines */
	uint64_t nr_strings;		/* inlines */
	uint64_t hdr_size, mapped_size;	/* unwinding */
	struct jit_cursor unwinding;	/* unwinding: its tables */
};

#define JIT_WIRE_POSITION_SIZE 28
#define JIT_WIRE_ROW_SIZE 16	/* before the file name */

struct jit_wire_row {
	uint64_t addr;
	uint32_t line, discriminator;
	struct jit_str file;
};

struct jit_wire {
	struct jit_cursor file;
	struct jit_wire_header header;
	uint64_t offset;	/* of the next record */
	const char *fault;	/* why the last call failed, as "ends inside a record"; or NULL */
};

/* Reads the header, in either byte order. On false, see @wire->fault. */
bool jit_wire__open(struct jit_wire *wire, const void *data, size_t size);

/*
 * Reads the record at @wire->offset and steps over it. Returns false at the end, which may be
 * followed by zeros, or with @wire->fault set at a record that cannot be right.
 */
bool jit_wire__next(struct jit_wire *wire, struct jit_wire_record *record);

/* After a fault at a load, reads its time and address if they are there. */
bool jit_wire__lost_load(const struct jit_wire *wire, struct jit_wire_record *load);

/* After a fault, moves on to where whole records begin again. Returns false if they never do. */
bool jit_wire__resync(struct jit_wire *wire);

/* Reads the next row of a line table into @row, which holds the one before or zeros. */
bool jit_wire__row(struct jit_cursor *rows, struct jit_wire_row *row);

#endif /* JIT_INPUTS_WIRE_H */
