/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a jitdump file, as util/jitdump.c parses them. */
#ifndef JIT_LOGS_WIRE_H
#define JIT_LOGS_WIRE_H

#include "../../../libjitdump/format.h"
#include "../base/cursor.h"

struct jit_wire_header {
	uint32_t version, size, machine, signature, pid;
	uint64_t time, flags;
};

/* Where an interpreter keeps a frame's method, and its place in the method's bytecodes. */
struct jit_wire_layout {
	int32_t method_slot, bytecode_slot;		/* in bytes from the frame pointer */
	uint32_t method_register, bytecode_register;	/* DWARF numbers */
};

/* Only the fields of its kind are set. */
struct jit_wire_record {
	uint32_t id, size;
	uint64_t offset, time;
	struct jit_cursor body;		/* all after the prefix */

	uint64_t addr;			/* load, unload, tables, tier; move: the new address */
	uint32_t pid, tid;		/* load, move, unload, thread */
	uint64_t vma, code_size, index;	/* load, move */
	uint64_t old_addr;		/* move */
	struct jit_str name;		/* load, tier, thread; methods: their source file */
	const uint8_t *code;		/* load */
	uint64_t nr_rows;		/* tables, methods */
	struct jit_cursor rows;		/* see jit_wire__row() and __method(); inlines: 8 bytes each */
	struct jit_cursor positions;	/* inlines: JIT_WIRE_POSITION_SIZE each */
	struct jit_cursor strings;	/* inlines */
	uint64_t nr_strings;		/* inlines */
	uint64_t hdr_size, mapped_size;	/* unwinding */
	struct jit_cursor unwinding;	/* unwinding: its tables */
	uint64_t previous;		/* late lines: the offset of the code's record before them */
	uint64_t stack_start, stack_size;	/* thread */
	uint64_t since;			/* methods and their end: the earliest that @time may mean */
	struct jit_wire_layout layout;	/* interpreter */
};

/* A method that an interpreter may run. */
struct jit_wire_method {
	uint64_t id;			/* what the interpreter's frames hold for it */
	uint64_t bytecodes;		/* their address */
	uint32_t size;			/* of those; 0 for a native method */
	struct jit_cursor lines;	/* JIT_WIRE_METHOD_LINE_SIZE each */
	struct jit_str name;
};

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

/* Reads the next method from the @rows of a record of methods. Returns false if it overruns them. */
bool jit_wire__method(struct jit_cursor *rows, struct jit_wire_method *method);

/* The line of the bytecode at @offset in @method, or 0. */
uint32_t jit_wire_method__line(const struct jit_wire_method *method, uint64_t offset);

#endif /* JIT_LOGS_WIRE_H */
