/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The numbers of the jitdump format, for its writers and readers. See jitdump-extensions(5). */
#ifndef LIBJITDUMP_FORMAT_H
#define LIBJITDUMP_FORMAT_H

#define JIT_WIRE_MAGIC			0x4a695444
/* In the header's flags: time stamps come from the processor's counter. */
#define JIT_WIRE_ARCH_TIMESTAMP		1

/* Some producers sign a field of the header that the specification leaves as padding. */
#define JIT_WIRE_SIGNED_V8		0xdeadbeef
#define JIT_WIRE_SIGNED_LIBJITDUMP	0x4a44554c

#define JIT_WIRE_HEADER_SIZE		40
#define JIT_WIRE_PREFIX_SIZE		16
#define JIT_WIRE_POSITION_SIZE		28
/* A row of a line table, before its file name. */
#define JIT_WIRE_ROW_SIZE		16
/* An interpreted method before its lines and name, and one of those lines. */
#define JIT_WIRE_METHOD_SIZE		24
#define JIT_WIRE_METHOD_LINE_SIZE	4

/* The ids of records. The specification has the first five. */
enum {
	JIT_WIRE_LOAD = 0,
	JIT_WIRE_MOVE = 1,
	JIT_WIRE_LINES = 2,
	JIT_WIRE_CLOSE = 3,
	JIT_WIRE_UNWINDING = 4,
	JIT_WIRE_INLINES = 0x31504d54,
	JIT_WIRE_UNLOAD = 0x4a440001,
	JIT_WIRE_LATE_LINES = 0x4a440002,
	JIT_WIRE_TIER = 0x4a440003,
	JIT_WIRE_THREAD = 0x4a440004,
	JIT_WIRE_INTERPRETER = 0x4a440005,
	JIT_WIRE_METHODS = 0x4a440006,
	JIT_WIRE_METHODS_END = 0x4a440007,
	JIT_WIRE_GAP = 0x4a440008,
};

#endif /* LIBJITDUMP_FORMAT_H */
