// SPDX-License-Identifier: GPL-2.0
#include "synth.h"

#include <sys/mman.h>
#include <time.h>
#include <zstd.h>

#include "../../util/jit/recording/writer.h"
#include "harness.h"

#define TICK 1000
#define EVENT_ID 77
#define ATTR_SIZE 128
#define REGISTER_IP (1 << 8)
#define REGISTERS_BP_SP (3 << 6)
#define STACK_AT 0x7ffc00000000ULL
#define STACK_WORDS 16

void jit_synth__init(struct jit_synth *synth)
{
	*synth = (struct jit_synth){
		.monotonic = true,
		.sample_type = JIT_SAMPLE_IP | JIT_SAMPLE_TID | JIT_SAMPLE_TIME,
		.now = 1000000000000,
	};
}

void jit_synth__free(struct jit_synth *synth)
{
	while (synth->dumps) {
		struct jit_synth_dump *dump = synth->dumps;

		synth->dumps = dump->next;
		jit_buf__free(&dump->bytes);
		free(dump);
	}
	for (size_t i = 0; i < JIT_COUNT(synth->features); i++)
		jit_buf__free(&synth->features[i]);
	jit_buf__free(&synth->data);
	jit_buf__free(&synth->cpus[0]);
	jit_buf__free(&synth->cpus[1]);
	jit_array__free(&synth->truths);
}

static struct jit_buf *begin(struct jit_synth *synth, uint32_t type, uint16_t misc, size_t *at)
{
	struct jit_buf *out = &synth->cpus[synth->records++ % 2];

	synth->now += TICK;
	out->swap = synth->swap;
	*at = jit_record__begin(out, type, misc);
	return out;
}

static void two(struct jit_buf *out, uint32_t value)
{
	jit_buf__u32(out, value);
	jit_buf__u32(out, value);
}

static void end(struct jit_synth *synth, struct jit_buf *out, size_t at, uint32_t pid)
{
	jit_buf__align(out, sizeof(uint64_t));
	two(out, pid);
	if (synth->sample_type & JIT_SAMPLE_TIME)
		jit_buf__u64(out, synth->now);
	if (synth->sample_type & JIT_SAMPLE_ID)
		jit_buf__u64(out, EVENT_ID);
	jit_record__end(out, at);
	/* Without times, file order is all there is. */
	if (!(synth->sample_type & JIT_SAMPLE_TIME))
		jit_synth__round(synth);
}

static void task(struct jit_synth *synth, uint32_t type, uint32_t pid, uint32_t parent)
{
	size_t at;
	struct jit_buf *out = begin(synth, type, 0, &at);

	for (int i = 0; i < 2; i++) {
		jit_buf__u32(out, pid);
		jit_buf__u32(out, parent);
	}
	jit_buf__u64(out, synth->now);
	end(synth, out, at, pid);
}

void jit_synth__fork(struct jit_synth *synth, uint32_t pid, uint32_t parent)
{
	task(synth, JIT_RECORD_FORK, pid, parent);
}

void jit_synth__exit(struct jit_synth *synth, uint32_t pid)
{
	task(synth, JIT_RECORD_EXIT, pid, 1);
}

void jit_synth__exec(struct jit_synth *synth, uint32_t pid)
{
	size_t at;
	struct jit_buf *out = begin(synth, JIT_RECORD_COMM, JIT_MISC_COMM_EXEC, &at);

	two(out, pid);
	jit_buf__string(out, jit_str("toy"));
	end(synth, out, at, pid);
}

void jit_synth__mmap(struct jit_synth *synth, uint32_t pid, uint64_t start, uint64_t size,
		     const char *name, uint32_t flags)
{
	size_t at;
	struct jit_buf *out = begin(synth, JIT_RECORD_MMAP2, JIT_MISC_USER, &at);

	two(out, pid);
	jit_buf__u64(out, start);
	jit_buf__u64(out, size);
	jit_buf__zeros(out, 4 * sizeof(uint64_t));	/* offset, device, inode, generation */
	jit_buf__u32(out, PROT_READ | PROT_EXEC);
	jit_buf__u32(out, flags);
	jit_buf__string(out, jit_str(name));
	end(synth, out, at, pid);
}

static void words(struct jit_buf *out, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		jit_buf__u64(out, values[i]);
}

#define WORDS(out, ...) \
	words(out, (uint64_t[]){ __VA_ARGS__ }, JIT_COUNT(((uint64_t[]){ __VA_ARGS__ })))

struct jit_truth *jit_synth__sample(struct jit_synth *synth, uint32_t pid, uint64_t ip,
				    const char *name)
{
	uint64_t type = synth->sample_type, leaf = synth->elsewhere ?: ip;
	struct jit_truth *truth = jit_array__add(&synth->truths);
	size_t at;
	struct jit_buf *out = begin(synth, JIT_RECORD_SAMPLE, JIT_MISC_USER, &at);

	jit_buf__u64(out, leaf);
	two(out, pid);
	if (type & JIT_SAMPLE_TIME)
		jit_buf__u64(out, synth->now);
	if (type & JIT_SAMPLE_ID)
		jit_buf__u64(out, EVENT_ID);
	if (type & JIT_SAMPLE_READ)	/* a group of one, with its id */
		WORDS(out, 1, synth->now, EVENT_ID);
	if (type & JIT_SAMPLE_CALLCHAIN)
		WORDS(out, 3, JIT_CONTEXT_USER, leaf, ip);
	if (type & JIT_SAMPLE_BRANCH_STACK)
		WORDS(out, 1, ip, leaf, 0);
	if (type & JIT_SAMPLE_REGS_USER) {
		jit_buf__u64(out, JIT_REGS_ABI_64);
		if (synth->unwindable)
			WORDS(out, STACK_AT, STACK_AT);
		jit_buf__u64(out, type & JIT_SAMPLE_STACK_USER ? leaf : ip);
	}
	if (type & JIT_SAMPLE_STACK_USER) {
		jit_buf__u64(out, STACK_WORDS * sizeof(uint64_t));
		for (unsigned int i = 0; i < STACK_WORDS; i++)
			jit_buf__u64(out, i == synth->records % (STACK_WORDS - 1) ? ip : 0);
		jit_buf__u64(out, (STACK_WORDS - 1) * sizeof(uint64_t));
	}
	jit_record__end(out, at);
	if (!(type & JIT_SAMPLE_TIME))
		jit_synth__round(synth);

	if (!truth)
		abort();
	*truth = (struct jit_truth){ .time = synth->now, .addr = ip, .pid = pid };
	snprintf(truth->name, sizeof(truth->name), "%s", name ?: "");
	return truth;
}

void jit_synth__stack(struct jit_synth *synth, uint32_t pid, const uint64_t *addresses, size_t count)
{
	const uint64_t frame_size = 2 * sizeof(uint64_t);
	uint64_t type = synth->sample_type;
	size_t at, in_chain = synth->unwindable ? 0 : count;
	struct jit_buf *out = begin(synth, JIT_RECORD_SAMPLE, JIT_MISC_USER, &at);

	jit_buf__u64(out, addresses[0]);
	two(out, pid);
	jit_buf__u64(out, synth->now);
	if (type & JIT_SAMPLE_ID)
		jit_buf__u64(out, EVENT_ID);
	WORDS(out, 1 + in_chain, JIT_CONTEXT_USER);
	words(out, addresses, in_chain);
	if (type & JIT_SAMPLE_BRANCH_STACK)
		jit_buf__u64(out, 0);
	if (synth->unwindable) {
		WORDS(out, JIT_REGS_ABI_64, STACK_AT, STACK_AT, addresses[0], count * frame_size);
		for (size_t i = 1; i <= count; i++)
			WORDS(out, STACK_AT + i * frame_size, i < count ? addresses[i] : 0);
		jit_buf__u64(out, count * frame_size);
	}
	if (type & JIT_SAMPLE_WEIGHT)
		jit_buf__u64(out, synth->now);
	jit_record__end(out, at);
}

void jit_synth__round(struct jit_synth *synth)
{
	synth->data.swap = synth->swap;
	for (int cpu = 0; cpu < 2; cpu++) {
		jit_buf__bytes(&synth->data, synth->cpus[cpu].data, synth->cpus[cpu].size);
		synth->cpus[cpu].size = 0;
	}
	jit_record__end(&synth->data, jit_record__begin(&synth->data, JIT_RECORD_FINISHED_ROUND, 0));
}

size_t jit_synth__record(struct jit_synth *synth, uint32_t type, const struct jit_buf *body)
{
	size_t at;

	jit_synth__round(synth);
	at = jit_record__begin(&synth->data, type, 0);
	jit_buf__bytes(&synth->data, body->data, body->size);
	jit_record__end(&synth->data, at);
	return at;
}

void jit_synth__compress(struct jit_synth *synth, uint32_t type, size_t piece)
{
	struct jit_buf *out = &synth->data;
	uint8_t packed[8192];
	size_t size;

	jit_synth__round(synth);
	size = ZSTD_compress(packed, sizeof(packed), out->data, out->size, 1);
	if (!EXPECT(!ZSTD_isError(size)))
		return;
	out->size = 0;
	for (size_t done = 0; done < size; done += piece) {
		size_t at = jit_record__begin(out, type, 0), part = jit_min(piece, size - done);

		if (type == JIT_RECORD_COMPRESSED2)
			jit_buf__u64(out, part);
		jit_buf__bytes(out, packed + done, part);
		if (type == JIT_RECORD_COMPRESSED2)
			jit_buf__align(out, sizeof(uint64_t));
		jit_record__end(out, at);
	}
}

static uint64_t attr_flag(const struct jit_synth *synth, unsigned int bit)
{
	return 1ULL << (JIT_HOST_IS_LITTLE != synth->swap ? bit : 63 - bit);
}

static void write_attr(struct jit_buf *out, const struct jit_synth *synth)
{
	size_t at = out->size;

	jit_buf__u32(out, 1);	/* a software event: the CPU clock */
	jit_buf__u32(out, ATTR_SIZE);
	WORDS(out, 0, TICK, synth->sample_type, synth->read_format,
	      attr_flag(synth, 18) | (synth->monotonic ? attr_flag(synth, 25) : 0));
	jit_buf__zeros(out, at + ATTR_SIZE - out->size);
	jit_buf__set_u64(out, at + 80, synth->sample_type & JIT_SAMPLE_REGS_USER ?
			 REGISTER_IP | (synth->unwindable ? REGISTERS_BP_SP : 0) : 0);
	jit_buf__set_u32(out, at + 92, CLOCK_MONOTONIC);
}

static void save(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (EXPECT(file)) {
		EXPECT_EQ(fwrite(data ?: "", 1, size, file), size);
		EXPECT(!fclose(file));
	}
}

const char *jit_synth__file(const char *name, const void *data, size_t size)
{
	const char *path = jit_test__path(name);

	save(path, data, size);
	return path;
}

const char *jit_synth__write(struct jit_synth *synth)
{
	const uint64_t ids_at = JIT_PERF_FILE_HEADER_SIZE, attr_at = ids_at + sizeof(uint64_t);
	const uint64_t entry_size = ATTR_SIZE + JIT_PERF_SECTION_SIZE;
	struct jit_buf out = { .swap = synth->swap }, *host = &synth->features[JIT_FEATURE_HOSTNAME];
	uint64_t bitmap = 0, at;
	const char *path;

	jit_synth__round(synth);
	/* perf tells the order of a foreign bitmap by this feature. */
	host->swap = synth->swap;
	host->size = 0;
	jit_buf__u32(host, sizeof("toybox."));
	jit_buf__string(host, jit_str("toybox."));

	at = JIT_SYNTH_DATA_AT + synth->data.size;
	for (size_t id = 0; id < JIT_COUNT(synth->features); id++) {
		bitmap |= (uint64_t)!!synth->features[id].size << id;
		at += synth->features[id].size ? JIT_PERF_SECTION_SIZE : 0;
	}
	WORDS(&out, JIT_PERF_MAGIC, JIT_PERF_FILE_HEADER_SIZE, entry_size, attr_at, entry_size,
	      JIT_SYNTH_DATA_AT, synth->data.size, 0, 0, bitmap, 0, 0, 0, EVENT_ID);
	write_attr(&out, synth);
	WORDS(&out, ids_at, sizeof(uint64_t));
	jit_buf__bytes(&out, synth->data.data, synth->data.size);
	for (size_t id = 0; id < JIT_COUNT(synth->features); at += synth->features[id++].size) {
		if (synth->features[id].size)
			WORDS(&out, at, synth->features[id].size);
	}
	for (size_t id = 0; id < JIT_COUNT(synth->features); id++)
		jit_buf__bytes(&out, synth->features[id].data, synth->features[id].size);
	path = jit_synth__file("perf.data", out.data, out.size);
	jit_buf__free(&out);

	for (struct jit_synth_dump *dump = synth->dumps; dump; dump = dump->next) {
		if (dump->path)
			save(dump->path, dump->bytes.data, dump->bytes.size);
	}
	return path;
}
