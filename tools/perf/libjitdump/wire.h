/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The records as they are in the file. See jitdump-extensions(5). */
#ifndef LIBJITDUMP_WIRE_H
#define LIBJITDUMP_WIRE_H

#include <stdint.h>
#include <string.h>

#include "format.h"

/* Readers keep sizes in an int, and unwinding data must reach its code with 32-bit offsets. */
#define WIRE_MAX_SIZE		(1U << 30)

#if defined(__x86_64__)
#define WIRE_MACHINE 62
#elif defined(__i386__)
#define WIRE_MACHINE 3
#elif defined(__aarch64__)
#define WIRE_MACHINE 183
#elif defined(__arm__)
#define WIRE_MACHINE 40
#elif defined(__mips__)
#define WIRE_MACHINE 8
#elif defined(__powerpc64__)
#define WIRE_MACHINE 21
#elif defined(__powerpc__)
#define WIRE_MACHINE 20
#elif defined(__riscv)
#define WIRE_MACHINE 243
#elif defined(__s390__)
#define WIRE_MACHINE 22
#elif defined(__loongarch__)
#define WIRE_MACHINE 258
#else
#error "libjitdump does not know this architecture's ELF machine number"
#endif

struct wire_header {
	uint32_t magic, version, size, machine, signature, pid;
	uint64_t time, flags;
};

struct wire_prefix {
	uint32_t id, size;
	uint64_t time;
};

/* The name and the code follow. */
struct wire_load {
	struct wire_prefix prefix;
	uint32_t pid, tid;
	uint64_t vma, address, size, index;
};

struct wire_move {
	struct wire_prefix prefix;
	uint32_t pid, tid;
	uint64_t vma, old_address, new_address, size, index;
};

struct wire_unload {
	struct wire_prefix prefix;
	uint32_t pid, tid;
	uint64_t address;
};

struct wire_lines {
	struct wire_prefix prefix;
	uint64_t address, nr_rows;
};

/* Rows follow, as in a line table. See late.h. */
struct wire_late_lines {
	struct wire_prefix prefix;
	uint64_t address, nr_rows;
	uint64_t previous;	/* the offset of the code's record before this one */
	uint64_t allowance;	/* the bytes of such records that may follow before a new copy */
};

/* The tier's name follows. */
struct wire_tier {
	struct wire_prefix prefix;
	uint64_t address;
};

/* The file name follows. */
struct wire_row {
	uint64_t address;
	uint32_t line, column;
};

/* Ranges, positions and strings follow. */
struct wire_inlines {
	struct wire_prefix prefix;
	uint64_t address, nr_ranges, nr_positions, nr_strings;
};

struct wire_position {
	int32_t caller, function, file;
	uint32_t function_line, function_column, line, column;
};

/* .eh_frame and .eh_frame_hdr follow. */
struct wire_unwind {
	struct wire_prefix prefix;
	uint64_t size, hdr_size, mapped_size;
};

_Static_assert(sizeof(struct wire_header) == JIT_WIRE_HEADER_SIZE &&
	       sizeof(struct wire_prefix) == JIT_WIRE_PREFIX_SIZE &&
	       sizeof(struct wire_row) == JIT_WIRE_ROW_SIZE &&
	       sizeof(struct wire_position) == JIT_WIRE_POSITION_SIZE,
	       "the structs must have the sizes that readers assume");

/* Records are not aligned, so they are built by copying. Returns the end of the copy. */
static inline char *wire_put(char *out, const void *data, size_t size)
{
	memcpy(out, data, size);
	return out + size;
}

static inline uint64_t wire_align(uint64_t value, uint64_t power_of_two)
{
	return (value + power_of_two - 1) & ~(power_of_two - 1);
}

#endif /* LIBJITDUMP_WIRE_H */
