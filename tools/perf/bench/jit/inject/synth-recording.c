// SPDX-License-Identifier: GPL-2.0
/* Writes perf.data as `perf record -e cpu-clock:u -k mono` does on two CPUs. */
#include "synth.h"

#include <err.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>

#include "../../../util/jit/recording/format.h"

#define EVENTS_PER_ROUND 500
#define PARENT_PID 5000000
#define MARKER_ADDR 0x7f1000000000ULL
#define ATTR_ENTRY_SIZE (PERF_ATTR_SIZE_VER5 + JIT_PERF_SECTION_SIZE)
#define DATA_OFFSET (JIT_PERF_FILE_HEADER_SIZE + ATTR_ENTRY_SIZE)
#define X86_BP_SP_IP (7 << 6)

static void put_event_header(struct jit_buf *out, uint32_t type, uint16_t misc, size_t body_size)
{
	jit_buf__u32(out, type);
	jit_buf__u16(out, misc);
	jit_buf__u16(out, JIT_RECORD_HEADER_SIZE + body_size);
}

/* One CPU's events follow the other's, so the file is not in the order of time. */
static void end_round(struct synth_recording *recording)
{
	put_event_header(&recording->cpus[1], JIT_RECORD_FINISHED_ROUND, 0, 0);
	synth_flush(&recording->cpus[0], recording->file);
	synth_flush(&recording->cpus[1], recording->file);
}

/* Returns the event's body, to be filled and then passed on by add_event(). */
static struct jit_buf *begin_event(void)
{
	static struct jit_buf body;

	body.size = 0;
	return &body;
}

static void add_event(struct synth_recording *recording, uint32_t type, uint16_t misc,
		      const struct jit_buf *body)
{
	struct jit_buf *out = &recording->cpus[recording->events % 2];

	out->failed |= body->failed;
	put_event_header(out, type, misc, body->size);
	jit_buf__bytes(out, body->data, body->size);
	if (++recording->events % EVENTS_PER_ROUND == 0)
		end_round(recording);
}

static void put_task(struct jit_buf *out, uint32_t pid)
{
	jit_buf__u32(out, pid);
	jit_buf__u32(out, pid);
}

static void add_sideband(struct synth_recording *recording, uint32_t type, uint16_t misc,
			 struct jit_buf *body, uint32_t pid, uint64_t time)
{
	jit_buf__align(body, 8);
	put_task(body, pid);
	jit_buf__u64(body, time);
	add_event(recording, type, misc, body);
}

static void add_task(struct synth_recording *recording, uint32_t type, uint32_t pid, uint64_t time)
{
	const uint32_t ids[] = { pid, PARENT_PID, pid, PARENT_PID };
	struct jit_buf *body = begin_event();

	jit_buf__bytes(body, ids, sizeof(ids));
	jit_buf__u64(body, time);
	add_sideband(recording, type, 0, body, pid, time);
}

static void add_mmap(struct synth_recording *recording, uint32_t pid, uint64_t time, uint64_t addr,
		     uint64_t size, const char *path)
{
	bool anonymous = !strcmp(path, "//anon");
	struct jit_buf *body = begin_event();

	put_task(body, pid);
	jit_buf__u64(body, addr);
	jit_buf__u64(body, size);
	jit_buf__u64(body, anonymous ? addr : 0);
	jit_buf__u64(body, !anonymous);		/* device */
	jit_buf__u64(body, anonymous ? 0 : addr >> 32);	/* inode */
	jit_buf__u64(body, 0);
	jit_buf__u32(body, PROT_READ | PROT_EXEC | (anonymous ? PROT_WRITE : 0));
	jit_buf__u32(body, MAP_PRIVATE);
	jit_buf__string(body, jit_str(path));
	add_sideband(recording, JIT_RECORD_MMAP2, JIT_MISC_USER, body, pid, time);
}

void synth_recording__spawn(struct synth_recording *recording, uint32_t pid, uint64_t time,
			    const char *dump_path)
{
	struct jit_buf *body;

	add_task(recording, JIT_RECORD_FORK, pid, time);
	body = begin_event();
	put_task(body, pid);
	jit_buf__string(body, jit_str("runtime"));
	add_sideband(recording, JIT_RECORD_COMM, JIT_MISC_COMM_EXEC, body, pid, time + 1);
	add_mmap(recording, pid, time + 2, SYNTH_RUNTIME_BASE, SYNTH_RUNTIME_SPAN,
		 "/nonexistent/runtime");
	add_mmap(recording, pid, time + 3, MARKER_ADDR, 4096, dump_path);
	add_mmap(recording, pid, time + 4, SYNTH_CODE_BASE, SYNTH_CODE_SPAN, "//anon");
}

void synth_recording__exit(struct synth_recording *recording, uint32_t pid, uint64_t time)
{
	add_task(recording, JIT_RECORD_EXIT, pid, time);
}

void synth_recording__sample(struct synth_recording *recording, const struct synth_sample *sample)
{
	struct jit_buf *body = begin_event();

	jit_buf__u64(body, synth_frame__addr(sample->frames[0]));
	put_task(body, sample->pid);
	jit_buf__u64(body, sample->time);
	jit_buf__u64(body, SYNTH_PERIOD);
	if (recording->stacks == SYNTH_CALLCHAINS) {
		jit_buf__u64(body, sample->depth + 1);
		jit_buf__u64(body, PERF_CONTEXT_USER);
		for (uint32_t i = 0; i < sample->depth; i++)
			jit_buf__u64(body, synth_frame__addr(sample->frames[i]));
	} else if (recording->stacks == SYNTH_STACK_DUMPS) {
		jit_buf__u64(body, 0);
		synth_stack__write(sample, body);
	}
	add_event(recording, JIT_RECORD_SAMPLE, JIT_MISC_USER, body);
}

static void put_attr(enum synth_stacks stacks, struct jit_buf *out)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER5,
		.config = PERF_COUNT_SW_CPU_CLOCK, .sample_freq = 1000000000 / SYNTH_PERIOD,
		.sample_type = JIT_SAMPLE_IP | JIT_SAMPLE_TID | JIT_SAMPLE_TIME | JIT_SAMPLE_PERIOD,
		.inherit = 1, .exclude_kernel = 1, .exclude_hv = 1, .mmap = 1, .comm = 1, .freq = 1,
		.task = 1, .sample_id_all = 1, .mmap2 = 1, .comm_exec = 1, .use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	if (stacks != SYNTH_NO_STACKS)
		attr.sample_type |= JIT_SAMPLE_CALLCHAIN;
	if (stacks == SYNTH_STACK_DUMPS) {
		attr.sample_type |= JIT_SAMPLE_REGS_USER | JIT_SAMPLE_STACK_USER;
		attr.exclude_callchain_user = 1;
		attr.sample_regs_user = X86_BP_SP_IP;
		attr.sample_stack_user = SYNTH_STACK_SIZE;
	}
	jit_buf__bytes(out, &attr, attr.size);
	jit_buf__zeros(out, JIT_PERF_SECTION_SIZE);
}

static void write_header(struct synth_recording *recording, uint64_t data_size)
{
	const uint64_t words[JIT_PERF_FILE_HEADER_SIZE / 8] = {
		JIT_PERF_MAGIC, JIT_PERF_FILE_HEADER_SIZE, ATTR_ENTRY_SIZE,
		JIT_PERF_FILE_HEADER_SIZE, ATTR_ENTRY_SIZE, DATA_OFFSET, data_size, 0, 0,
		1 << JIT_FEATURE_ARCH,
	};
	struct jit_buf *out = &recording->cpus[0];

	jit_buf__bytes(out, words, sizeof(words));
	put_attr(recording->stacks, out);
	if (fseeko(recording->file, 0, SEEK_SET))
		err(1, "perf.data");
	synth_flush(out, recording->file);
}

void synth_recording__open(struct synth_recording *recording, enum synth_stacks stacks)
{
	recording->file = synth_open("perf.data", "w");
	recording->stacks = stacks;
	write_header(recording, 0);
}

void synth_recording__close(struct synth_recording *recording)
{
	static const char arch[64] = "x86_64";
	struct jit_buf *out = &recording->cpus[0];
	uint64_t end;

	end_round(recording);
	end = ftello(recording->file);
	jit_buf__u64(out, end + JIT_PERF_SECTION_SIZE);
	jit_buf__u64(out, sizeof(uint32_t) + sizeof(arch));
	jit_buf__u32(out, sizeof(arch));
	jit_buf__bytes(out, arch, sizeof(arch));
	synth_flush(out, recording->file);
	write_header(recording, end - DATA_OFFSET);
	synth_close(recording->file);
	jit_buf__free(&recording->cpus[0]);
	jit_buf__free(&recording->cpus[1]);
}
