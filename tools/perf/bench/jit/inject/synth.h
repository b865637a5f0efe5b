/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of bench-synth, which makes up recordings of an x86-64 JIT. Any failure ends it. */
#ifndef JIT_BENCH_SYNTH_H
#define JIT_BENCH_SYNTH_H

#include <stdio.h>

#include "../../../util/jit/base/buf.h"

#define SYNTH_CODE_BASE 0x7f0000000000ULL
#define SYNTH_CODE_SPAN (1ULL << 30)
#define SYNTH_RUNTIME_BASE 0x555500000000ULL
#define SYNTH_RUNTIME_SPAN (1ULL << 20)
#define SYNTH_PERIOD 250000
#define SYNTH_STACK_SIZE 8192
#define SYNTH_MAX_DEPTH 32
#define SYNTH_MAX_ROWS 6

enum synth_stacks { SYNTH_NO_STACKS, SYNTH_CALLCHAINS, SYNTH_STACK_DUMPS };

/* Code is made of 8-byte cells: a prologue, calls, and an epilogue. */
struct synth_function {
	uint64_t addr;
	uint32_t serial, cells, rows, lines[SYNTH_MAX_ROWS];
	uint32_t described_size;	/* of its code, name and line table in the dump */
	bool touched;
};

struct synth_frame {
	struct synth_function *function;
	uint32_t cell;
};

struct synth_sample {
	uint64_t time;
	uint32_t pid, depth;
	struct synth_frame frames[SYNTH_MAX_DEPTH];	/* innermost first */
};

struct synth_recording {
	FILE *file;
	enum synth_stacks stacks;
	struct jit_buf cpus[2];		/* the events of the open round */
	uint64_t events;
};

/* A number under @limit, from a sequence that is the same on every run. */
static inline uint32_t synth_random(uint32_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 32) * limit >> 32;
}

/* The address after the cell's call, which is in the same row as the call. */
static inline uint64_t synth_frame__addr(struct synth_frame frame)
{
	return frame.function->addr + frame.cell * 8 + 5;
}

/* synth.c */
FILE *synth_open(const char *path, const char *mode);
void synth_flush(struct jit_buf *bytes, FILE *file);
void synth_close(FILE *file);

/* synth-dump.c: these append to the bytes of a dump. */
void synth_dump__header(struct jit_buf *dump, uint32_t pid, uint64_t time);
struct synth_function synth_dump__compile(struct jit_buf *dump, uint32_t pid, uint64_t time,
					  uint64_t addr, uint32_t serial);
struct synth_frame synth_frame__pick(struct synth_function *function);
/* Appends the frame's name and perhaps its FILE:LINE, each on a line. */
void synth_frame__describe(struct synth_frame frame, bool with_line, struct jit_buf *out);

/* synth-stack.c */
void synth_stack__leave_behind(uint64_t return_addr);
/* Appends the sample's registers (bp, sp and ip) and its stack dump. */
void synth_stack__write(const struct synth_sample *sample, struct jit_buf *out);

/* synth-recording.c */
void synth_recording__open(struct synth_recording *recording, enum synth_stacks stacks);
void synth_recording__spawn(struct synth_recording *recording, uint32_t pid, uint64_t time,
			    const char *dump_path);
void synth_recording__sample(struct synth_recording *recording, const struct synth_sample *sample);
void synth_recording__exit(struct synth_recording *recording, uint32_t pid, uint64_t time);
void synth_recording__close(struct synth_recording *recording);

#endif /* JIT_BENCH_SYNTH_H */
