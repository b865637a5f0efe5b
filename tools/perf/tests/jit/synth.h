/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds recordings and dumps whose truth is known. Each call advances one clock, and records
 * alternate between two CPUs, so that file order is not time order.
 */
#ifndef JIT_TESTS_SYNTH_H
#define JIT_TESTS_SYNTH_H

#include "../../util/jit/base/arch.h"
#include "../../util/jit/base/array.h"
#include "../../util/jit/base/buf.h"
#include "../../util/jit/logs/wire.h"
#include "../../util/jit/recording/format.h"

/* Above any real pid, so that nothing is found for it in /proc or /tmp. */
#define JIT_SYNTH_PID 6000001
#define JIT_SYNTH_CODE 0x7f0000000000ULL
#define JIT_SYNTH_CODE_SIZE (1 << 24)

/* What should be at @addr in the sample at @time. */
struct jit_truth {
	uint64_t time, addr;
	uint32_t pid;
	char name[64];		/* "" for none */
	const char *file;	/* if set, it and @line are checked */
	uint32_t line;
};

struct jit_synth_dump {
	struct jit_synth *synth;
	struct jit_synth_dump *next;
	struct jit_buf bytes;
	const char *path;	/* where it is written; NULL for nowhere */
	uint32_t pid, index;
	uint64_t clock_ahead;	/* of the recording's */
};

struct jit_synth {
	/* Change these right after jit_synth__init(). */
	bool swap, monotonic;
	bool unwindable;	/* user registers include the stack and frame pointers */
	uint64_t sample_type, read_format, now;

	/* Set these at any time. */
	struct jit_buf features[JIT_FEATURE_CLOCK_DATA + 1];
	uint64_t elsewhere;	/* see jit_synth__sample() */

	struct jit_buf data, cpus[2];
	unsigned int records;
	struct jit_synth_dump *dumps;
	JIT_ARRAY(struct jit_truth) truths;
};

void jit_synth__init(struct jit_synth *synth);
void jit_synth__free(struct jit_synth *synth);

/* Writes the recording to the test's "perf.data", and the dumps. Returns the former's path. */
const char *jit_synth__write(struct jit_synth *synth);
/* Where the data of that recording starts. */
#define JIT_SYNTH_DATA_AT 256

/* Writes a file into the test's folder, and returns its path. */
const char *jit_synth__file(const char *name, const void *data, size_t size);

void jit_synth__fork(struct jit_synth *synth, uint32_t pid, uint32_t parent);
void jit_synth__exec(struct jit_synth *synth, uint32_t pid);
void jit_synth__exit(struct jit_synth *synth, uint32_t pid);
void jit_synth__mmap(struct jit_synth *synth, uint32_t pid, uint64_t start, uint64_t size,
		     const char *name, uint32_t flags);
/*
 * A sample at @ip, which should get @name, or none if that is NULL. If @synth->elsewhere is set it
 * is the ip, and @ip is only in the callchain, branch, register or stack that the sample type has.
 */
struct jit_truth *jit_synth__sample(struct jit_synth *synth, uint32_t pid, uint64_t ip,
				    const char *name);
/*
 * A sample with this stack, innermost address first: a callchain or, if @synth->unwindable, a copy
 * of a stack whose frames are linked by their frame pointers. It adds no truth.
 */
void jit_synth__stack(struct jit_synth *synth, uint32_t pid, const uint64_t *addresses, size_t count);
/* Ends a round. */
void jit_synth__round(struct jit_synth *synth);
/* Ends a round and adds a record without a sample id. Returns its offset in the data. */
size_t jit_synth__record(struct jit_synth *synth, uint32_t type, const struct jit_buf *body);
/* Ends a round and packs all data into records of a compressed @type, @piece bytes in each. */
void jit_synth__compress(struct jit_synth *synth, uint32_t type, size_t piece);

/* Starts a dump in a folder of its own, with an x86-64 header, and maps its marker. */
struct jit_synth_dump *jit_synth__dump(struct jit_synth *synth, uint32_t pid);
/* Starts a process with memory for code at JIT_SYNTH_CODE, and its dump. */
struct jit_synth_dump *jit_synth__spawn(struct jit_synth *synth, uint32_t pid);

/* Offsets in a dump's header, for jit_buf__set_u32() and _u64(). */
enum { JIT_SYNTH_MACHINE_AT = 12, JIT_SYNTH_SIGNATURE_AT = 16, JIT_SYNTH_FLAGS_AT = 32 };

/* Begins a record in @dump->bytes, and returns the offset that ends it. */
size_t jit_synth_dump__begin(struct jit_synth_dump *dump, uint32_t id);
void jit_synth_dump__end(struct jit_synth_dump *dump, size_t offset);
void jit_synth_dump__load(struct jit_synth_dump *dump, uint64_t addr, uint32_t size, const char *name);
void jit_synth_dump__move(struct jit_synth_dump *dump, uint64_t from, uint64_t to, uint32_t size);
void jit_synth_dump__unload(struct jit_synth_dump *dump, uint64_t addr);
/* The addresses of the @rows count from @addr. */
void jit_synth_dump__lines(struct jit_synth_dump *dump, uint64_t addr,
			   const struct jit_wire_row *rows, size_t count);

/* The parts of a record of inlined calls, as they are in the file. */
struct jit_synth_inlines {
	const uint32_t (*rows)[2];
	const uint32_t (*positions)[JIT_WIRE_POSITION_SIZE / sizeof(uint32_t)];
	size_t nr_rows, nr_positions;
	struct jit_str strings;		/* each with its NUL */
};

void jit_synth_dump__inlines(struct jit_synth_dump *dump, uint64_t addr,
			     const struct jit_synth_inlines *inlines);

#endif /* JIT_TESTS_SYNTH_H */
