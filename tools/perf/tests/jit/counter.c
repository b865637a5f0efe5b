// SPDX-License-Identifier: GPL-2.0
/* Time stamps from the CPU's counter: the conversion alone, then dumps that use it. */
#include "../../util/jit/recording/counter.h"
#include "judge.h"

#define PID		JIT_SYNTH_PID
#define SHIFT		20
#define CYCLES_PER_NS	4
#define SHORT_MASK	0xffffffffULL
/* Whatever the recording's start is, the counter then shows this: a short one is about to wrap. */
#define FIRST_READING	(0x500000000ULL - CYCLES_PER_NS)

/* @fields are shift, mult, zero, cycles and mask. The first @size bytes of the body are parsed. */
static bool parse(struct jit_counter *counter, const uint64_t fields[5], const char caps[2],
		  size_t size)
{
	struct jit_buf body = { .swap = true };
	bool ok;

	for (int i = 0; i < 5; i++)
		jit_buf__u64(&body, fields[i]);
	jit_buf__bytes(&body, caps, 2);
	jit_buf__zeros(&body, 6);
	ok = !body.failed && jit_counter__parse(counter, jit_cursor(body.data, size, true));
	jit_buf__free(&body);
	return ok;
}

JIT_TEST(counter_known_values, "counter readings convert to their known times")
{
	/* 4 GHz, and a clock that started 5 s after the counter. */
	static const uint64_t tsc[5] = { 31, 1 << 29, -5000000000LL, 123, 0xff };
	struct jit_counter counter;

	for (size_t size = 24; size <= 48; size += 24) {
		if (!EXPECT(parse(&counter, tsc, "\1\0", size)))
			continue;
		EXPECT_EQ(jit_counter__to_time(&counter, 20000000000), 0);
		EXPECT_EQ(jit_counter__to_time(&counter, 20000000407), 101);
		/* Here the plain product would overflow. */
		EXPECT_EQ(jit_counter__to_time(&counter, 1ULL << 62), (1ULL << 60) - 5000000000);
	}
}

JIT_TEST(counter_wraps, "a short counter converts across its wrap")
{
	/* 32 bits at 25 MHz, about to wrap for the third time. */
	static const uint64_t timer[5] = { 21, 40 << 21, 7, 0x2ffffff00, 0xffffffff };
	struct jit_counter counter;

	if (!EXPECT(parse(&counter, timer, "\1\1", 48)))
		return;
	EXPECT_EQ(jit_counter__to_time(&counter, 0xffffff00), 7 + 40 * 0x2ffffff00);
	EXPECT_EQ(jit_counter__to_time(&counter, 0x10), 7 + 40 * 0x300000010);
	EXPECT_EQ(jit_counter__to_time(&counter, 0xc0000000), 7 + 40 * 0x3c0000000);
	EXPECT_EQ(jit_counter__to_time(&counter, 0xabc00000010), 7 + 40 * 0x300000010);
	/* A reading from just before the recording is not put a whole turn later. */
	EXPECT_EQ(jit_counter__to_time(&counter, 0xfffff000), 7 + 40 * 0x2fffff000);
}

JIT_TEST(counter_unusable, "an unusable counter conversion is refused")
{
	static const uint64_t usable[5] = { 10, 1, 0, 0, 0xff }, unusable[][5] = {
		{ 64, 1, 0, 0, 0xff }, { 10, 0, 0, 0, 0xff }, { 10, 1, 0, 0, 0xf0 }, { 10, 1, 0, 0, 0 },
	};
	struct jit_counter counter;

	EXPECT(parse(&counter, usable, "\1\1", 48));
	EXPECT(!parse(&counter, usable, "\1\1", 16));
	EXPECT(!parse(&counter, usable, "\1\1", 32));
	EXPECT(!parse(&counter, usable, "\0\1", 48));
	for (size_t i = 0; i < JIT_COUNT(unusable); i++)
		EXPECT(!parse(&counter, unusable[i], "\1\1", 48));
}

enum conversion { MISSING, OLD_FORM, FULL_COUNTER, SHORT_COUNTER };

static void add_conversion(struct jit_synth *synth, enum conversion kind, uint64_t start)
{
	struct jit_buf body = { .swap = synth->swap };

	jit_buf__u64(&body, SHIFT);
	jit_buf__u64(&body, (1 << SHIFT) / CYCLES_PER_NS);
	jit_buf__u64(&body, start - FIRST_READING / CYCLES_PER_NS);
	if (kind != OLD_FORM) {
		jit_buf__u64(&body, FIRST_READING);
		jit_buf__u64(&body, SHORT_MASK);
		jit_buf__u8(&body, true);
		jit_buf__u8(&body, kind == SHORT_COUNTER);
		jit_buf__align(&body, 8);
	}
	jit_synth__record(synth, JIT_RECORD_TIME_CONV, &body);
	jit_buf__free(&body);
}

/* Turns the time of each record into what the counter showed then. */
static void restamp(struct jit_synth_dump *dump, uint64_t start, uint64_t mask)
{
	struct jit_buf *bytes = &dump->bytes;

	jit_buf__set_u64(bytes, JIT_SYNTH_FLAGS_AT, JIT_WIRE_ARCH_TIMESTAMP);
	for (size_t at = JIT_WIRE_HEADER_SIZE; at < bytes->size;) {
		struct jit_cursor in = jit_cursor(bytes->data + at + 4, 12, bytes->swap);
		uint32_t size = jit_cursor__u32(&in);
		uint64_t elapsed = jit_cursor__u64(&in) - dump->clock_ahead - start;

		jit_buf__set_u64(bytes, at + 8, (FIRST_READING + elapsed * CYCLES_PER_NS) & mask);
		at += size;
	}
}

/* Only exact times can tell the tenants of one address apart. */
static void run(struct jit_trial *trial, enum conversion kind, bool swap)
{
	static const char *const tenants[] = { "first", "second", "third" };
	struct jit_synth *synth = &trial->synth;
	struct jit_synth_dump *dump;
	uint64_t start;

	jit_trial__init(trial);
	synth->monotonic = false;
	synth->swap = swap;
	start = synth->now;
	if (kind != MISSING)
		add_conversion(synth, kind, start);
	dump = jit_synth__spawn(synth, PID);
	jit_synth_dump__load(dump, JIT_SYNTH_CODE + 256, 64, "alone");
	for (size_t i = 0; i < JIT_COUNT(tenants); i++) {
		jit_synth_dump__load(dump, JIT_SYNTH_CODE, 64, tenants[i]);
		jit_synth__sample(synth, PID, JIT_SYNTH_CODE, kind == MISSING ? NULL : tenants[i]);
	}
	jit_synth__sample(synth, PID, JIT_SYNTH_CODE + 256, "alone");
	restamp(dump, start, kind == SHORT_COUNTER ? SHORT_MASK : UINT64_MAX);
	jit_trial__run(trial);
}

JIT_TEST(counter_stamps, "counter stamps convert by the recording's record, short counters too")
{
	for (int kind = OLD_FORM; kind <= SHORT_COUNTER; kind++) {
		for (int swap = 0; swap < 2; swap++) {
			struct jit_trial trial;

			run(&trial, kind, swap);
			EXPECT(!strstr(trial.messages, "warning"));
			jit_trial__free(&trial);
		}
	}
}

JIT_TEST(counter_without_conversion, "without a conversion only uncontested code is named")
{
	struct jit_trial trial;

	run(&trial, MISSING, false);
	EXPECT_SAID(&trial, "no conversion for the CPU counter");
	jit_trial__free(&trial);
}
