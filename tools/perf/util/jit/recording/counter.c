// SPDX-License-Identifier: GPL-2.0
#include "counter.h"

bool jit_counter__parse(struct jit_counter *counter, struct jit_cursor body)
{
	struct jit_counter found = { .mask = UINT64_MAX };

	found.shift = jit_cursor__u64(&body);
	found.mult = jit_cursor__u64(&body);
	found.zero = jit_cursor__u64(&body);
	if (jit_cursor__left(&body)) {
		uint64_t cycles = jit_cursor__u64(&body);
		uint64_t mask = jit_cursor__u64(&body);
		bool has_zero = jit_cursor__u8(&body);
		bool is_short = jit_cursor__u8(&body);

		if (!has_zero)
			return false;
		if (is_short) {
			found.cycles = cycles;
			found.mask = mask;
		}
	}
	/* Within the kernel's limits on these two, the conversion's products fit 64 bits. */
	if (!jit_cursor__ok(&body) || found.shift > 32 || !found.mult || found.mult > UINT32_MAX)
		return false;
	if (!found.mask || (found.mask & (found.mask + 1)))
		return false;
	*counter = found;
	return true;
}

static uint64_t widen(const struct jit_counter *counter, uint64_t cycles)
{
	uint64_t ahead = (cycles - counter->cycles) & counter->mask;
	uint64_t behind = (counter->cycles - cycles) & counter->mask;

	if (behind <= counter->mask / 16 && behind <= counter->cycles)
		return counter->cycles - behind;
	return counter->cycles + ahead;
}

uint64_t jit_counter__to_time(const struct jit_counter *counter, uint64_t cycles)
{
	uint64_t full = widen(counter, cycles);
	uint64_t high = full >> counter->shift;
	uint64_t low = full - (high << counter->shift);

	/* The sum is meant to wrap: @zero is negative where the counter ran before the clock. */
	return counter->zero + high * counter->mult + (low * counter->mult >> counter->shift);
}
