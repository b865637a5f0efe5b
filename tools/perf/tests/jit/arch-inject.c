// SPDX-License-Identifier: GPL-2.0
/* Dumps that depend on the processor, by their time stamps or their code, injected in full. */
#include <elf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "judge.h"

#define PID		JIT_SYNTH_PID
#define SHIFT		20
#define CYCLES_PER_NS	4
#define SHORT_MASK	0xffffffffULL
/* Whatever the recording's start is, the counter then shows this: a short one is about to wrap. */
#define FIRST_READING	(0x500000000ULL - CYCLES_PER_NS)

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

JIT_TEST(arm64_dump, "an arm64 dump gives an arm64 image with unwinding rules, on any host")
{
	/* stp x29, x30, [sp, #-16]!; mov x29, sp; blr x3 */
	static const char code[] = "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6";
	const size_t size = sizeof(code) - 1;
	struct jit_synth_dump *dump;
	Dwarf_Frame *frame = NULL;
	struct jit_trial trial;
	Dwarf_CFI *cfi;
	Dwarf_Op *cfa;
	size_t count;
	Elf *elf;
	int fd;

	jit_trial__init(&trial);
	trial.synth.sample_type |= JIT_SAMPLE_STACK_USER;
	dump = jit_synth__spawn(&trial.synth, PID);
	jit_buf__set_u32(&dump->bytes, JIT_SYNTH_MACHINE_AT, EM_AARCH64);
	jit_synth_dump__load(dump, JIT_SYNTH_CODE, size, "method");
	dump->bytes.size -= size;
	jit_buf__bytes(&dump->bytes, code, size);
	jit_synth__sample(&trial.synth, PID, JIT_SYNTH_CODE + 8, "method");
	jit_trial__run(&trial);

	fd = open(trial.image, O_RDONLY | O_CLOEXEC);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	cfi = elf ? dwarf_getcfi_elf(elf) : NULL;
	if (EXPECT(cfi) && EXPECT(!dwarf_cfi_addrframe(cfi, trial.image_offset, &frame)) &&
	    EXPECT(!dwarf_frame_cfa(frame, &cfa, &count))) {
		EXPECT_EQ(elf64_getehdr(elf)->e_machine, EM_AARCH64);
		EXPECT_EQ(cfa->number, 29);
		EXPECT_EQ(cfa->number2, 16);
	}
	free(frame);
	dwarf_cfi_end(cfi);
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	jit_trial__free(&trial);
}
