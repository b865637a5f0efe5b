// SPDX-License-Identifier: GPL-2.0
/* Stack dumps: a chain of frame pointers, among the things that programs keep on a stack. */
#include "synth.h"

#include <linux/perf_event.h>

#define STACK_BASE 0x7ffd00000000ULL
/* The heap is next to the code, as in real runtimes, so the high bits do not tell them apart. */
#define HEAP_BASE (SYNTH_CODE_BASE + SYNTH_CODE_SPAN)
#define STACK_WORDS (SYNTH_STACK_SIZE / 8)
#define CLUTTER_WORDS (1 << 16)
/* One word in so many is a return address of a call that has ended. */
#define STALE_SPACING 64

static uint64_t clutter[CLUTTER_WORDS];

static uint64_t make_word(void)
{
	uint32_t percent = synth_random(100);

	if (percent < 25)
		return 0;
	if (percent < 45)
		return synth_random(4096);
	if (percent < 70)
		return HEAP_BASE + synth_random(1 << 26) * 8ULL;
	if (percent < 82)
		return STACK_BASE + synth_random(4096) * 8ULL;
	if (percent < 90)
		return SYNTH_RUNTIME_BASE + synth_random(SYNTH_RUNTIME_SPAN);
	return (uint64_t)synth_random(UINT32_MAX) << 32 | synth_random(UINT32_MAX);
}

void synth_stack__leave_behind(uint64_t return_addr)
{
	clutter[synth_random(CLUTTER_WORDS / STALE_SPACING) * STALE_SPACING] = return_addr;
}

static void fill_clutter(void)
{
	static bool filled;

	for (size_t i = 0; !filled && i < CLUTTER_WORDS; i++)
		clutter[i] = make_word();
	filled = true;
}

void synth_stack__write(const struct synth_sample *sample, struct jit_buf *out)
{
	uint64_t words[STACK_WORDS];
	uint32_t frame = 4;

	fill_clutter();
	memcpy(words, clutter + synth_random(CLUTTER_WORDS - STACK_WORDS), sizeof(words));
	jit_buf__u64(out, PERF_SAMPLE_REGS_ABI_64);
	jit_buf__u64(out, STACK_BASE + frame * 8);
	jit_buf__u64(out, STACK_BASE);
	jit_buf__u64(out, synth_frame__addr(sample->frames[0]));
	for (uint32_t i = 1; i < sample->depth; i++) {
		uint32_t outer = frame + 6 + synth_random(STACK_WORDS / SYNTH_MAX_DEPTH - 6);

		words[frame] = STACK_BASE + outer * 8;
		words[frame + 1] = synth_frame__addr(sample->frames[i]);
		frame = outer;
	}
	words[frame] = 0;
	words[frame + 1] = 0;
	jit_buf__u64(out, sizeof(words));
	jit_buf__bytes(out, words, sizeof(words));
	jit_buf__u64(out, sizeof(words));
}
