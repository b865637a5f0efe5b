// SPDX-License-Identifier: GPL-2.0
/* The records that go beyond code: late lines, interpreted methods and threads' names. */
#include "../../util/jit/logs/annex.h"

#include "judge.h"

#define PID JIT_SYNTH_PID
#define TID (PID + 1)
#define STACK 0x70000000
#define STACK_SIZE 0x10000

static size_t begin_record(struct jit_buf *out, uint32_t id, uint64_t time)
{
	size_t start;

	if (!out->size) {
		jit_buf__u32(out, JIT_WIRE_MAGIC);
		jit_buf__u32(out, 1);
		jit_buf__u32(out, JIT_WIRE_HEADER_SIZE);
		jit_buf__zeros(out, JIT_WIRE_HEADER_SIZE - out->size);
	}
	start = out->size;
	jit_buf__u32(out, id);
	jit_buf__u32(out, 0);
	jit_buf__u64(out, time);
	return start;
}

static void end_record(struct jit_buf *out, size_t start)
{
	jit_buf__set_u32(out, start + sizeof(uint32_t), out->size - start);
}

/* What happened to an id: it went to the method of this @name, or with 0 all ids were ended. */
struct event {
	uint64_t id, since, time;
	char name;
};

static void write_event(struct jit_buf *out, const struct event *event)
{
	size_t start = begin_record(out, event->name ? JIT_WIRE_METHODS : JIT_WIRE_METHODS_END,
				    event->time);

	if (event->name) {
		jit_buf__u64(out, event->since);
		jit_buf__u32(out, 1);
		jit_buf__string(out, jit_str("A.java"));
		jit_buf__u64(out, event->id);
		jit_buf__u64(out, event->id + 0x1000);
		jit_buf__u32(out, 30);
		jit_buf__u32(out, 2);
		for (int i = 1; i <= 2; i++) {
			jit_buf__u16(out, 10 * i);
			jit_buf__u16(out, 100 * i);
		}
		jit_buf__string(out, (struct jit_str){ &event->name, 1 });
	}
	end_record(out, start);
}

/* Replays @events, whose spans do not overlap. Gives the name that is sure at @time, or 0. */
static char name_by_replay(const struct event *events, size_t count, uint64_t id, uint64_t time)
{
	char name = 0;
	bool ended = false;

	for (const struct event *event = events; event < events + count; event++) {
		if (!event->name) {
			ended |= event->time <= time;
		} else if (event->id == id && event->since <= time) {
			if (time < event->time && name && name != event->name)
				return 0;
			name = event->name;
			ended = false;
		}
	}
	return ended ? 0 : name;
}

static void try_history(uint64_t seed)
{
	struct jit_buf section = { .swap = seed % 2 };
	struct jit_annex annex = { 0 };
	struct event events[40];
	uint64_t now = 0;

	for (size_t i = 0; i < JIT_COUNT(events); i++) {
		events[i].id = 8 * (jit_test__random(&seed) % 4);
		events[i].since = now + 1 + jit_test__random(&seed) % 3;
		events[i].time = now = events[i].since + jit_test__random(&seed) % 3;
		events[i].name = jit_test__random(&seed) % 12 ? 'a' + jit_test__random(&seed) % 3 : 0;
	}
	/* Threads log side by side, so the file's order is not that of the times. */
	for (size_t i = 0; i < JIT_COUNT(events); i++)
		write_event(&section, &events[i * 7 % JIT_COUNT(events)]);
	EXPECT(!jit_annex__read_section(&annex, section.data, section.size));
	EXPECT(!jit_annex__index_methods(&annex));
	for (uint64_t ask = 0; ask < 5 * (now + 2); ask++) {
		uint64_t id = 8 * (ask % 5), time = ask / 5;
		struct jit_wire_method method;
		struct jit_annex_span span;
		struct jit_str file;
		bool found = jit_annex__method(&annex, id, time, &method, &file, &span);

		if (!EXPECT_EQ(found ? method.name.data[0] : 0,
			       name_by_replay(events, JIT_COUNT(events), id, time)))
			break;
		if (found)
			EXPECT_EQ(jit_wire_method__line(&method, time % 30), time % 30 / 10 * 100);
	}
	jit_annex__free(&annex);
	jit_buf__free(&section);
}

JIT_TEST(ids_follow_their_history, "a reused method id gives the method of its time, or none")
{
	for (uint64_t seed = 1; seed <= 200; seed++)
		try_history(seed);
}

static void write_thread(struct jit_buf *out, uint32_t pid, uint64_t time, const char *name)
{
	size_t start = begin_record(out, JIT_WIRE_THREAD, time);

	jit_buf__u32(out, pid);
	jit_buf__u32(out, pid + 1);
	jit_buf__u64(out, STACK);
	jit_buf__u64(out, STACK_SIZE);
	jit_buf__string(out, jit_str(name));
	end_record(out, start);
}

static void name_in_kernel(struct jit_threads *threads, uint32_t tid, uint64_t time,
			   const char *name)
{
	char comm[JIT_COMM_SIZE] = "";

	memcpy(comm, name, strnlen(name, JIT_COMM_SIZE - 1));
	EXPECT(!jit_threads__name(threads, tid, comm, time));
}

/* The log has the process as @own_pid. @wanted has the name at times 15, 25 ... 85. */
static void try_thread_names(uint32_t own_pid, uint64_t sp, const char *const wanted[8])
{
	struct jit_threads threads = { 0 };
	struct jit_annex annex = { 0 };
	struct jit_buf section = { 0 };

	name_in_kernel(&threads, PID, 1, "java");
	EXPECT(!jit_threads__fork(&threads, TID, PID, 10));
	write_thread(&section, own_pid, 20, "http-nio-127.0.0.1-exec-1");
	name_in_kernel(&threads, TID, 21, "http-nio-127.0.0.1-exec-1");
	write_thread(&section, own_pid, 30, "renamed by another thread");
	write_thread(&section, own_pid, 40, "shortened in the middle");
	name_in_kernel(&threads, TID, 41, "shorten..middle");
	name_in_kernel(&threads, TID, 50, "not logged");
	/* The tid goes to a thread that is not logged, and then to one that is. */
	EXPECT(!jit_threads__fork(&threads, TID, PID, 60));
	EXPECT(!jit_threads__fork(&threads, TID, PID, 70));
	write_thread(&section, own_pid, 80, "java");
	EXPECT(!jit_threads__index(&threads));
	EXPECT(!jit_annex__read_section(&annex, section.data, section.size));
	for (int i = 0; i < 8; i++) {
		const struct jit_thread_moment moment = { PID, TID, 15 + 10 * i, sp, &threads };

		EXPECT_STR(jit_annex__thread_name(&annex, &moment).data, wanted[i]);
	}
	jit_annex__free(&annex);
	jit_threads__free(&threads);
	jit_buf__free(&section);
}

JIT_TEST(threads_have_logged_names, "a thread has its logged name until the kernel knows better")
{
	const char *first = "http-nio-127.0.0.1-exec-1", *third = "shortened in the middle";

	try_thread_names(PID, 0, (const char *[]){
		first, first, "renamed by another thread", third, "", "", "java", "java",
	});
	/* In a container, only the stack tells which thread it is. */
	try_thread_names(1, STACK + 8, (const char *[]){ "", first, "", third, "", "", "", "java" });
	try_thread_names(1, STACK + STACK_SIZE, (const char *[]){ "", "", "", "", "", "", "", "" });
}

/* Returns the record's offset. */
static size_t add_late_line(struct jit_synth_dump *dump, size_t previous, uint32_t offset,
			    uint32_t line)
{
	size_t start = jit_synth_dump__begin(dump, JIT_WIRE_LATE_LINES);

	jit_buf__u64(&dump->bytes, JIT_SYNTH_CODE);
	jit_buf__u64(&dump->bytes, 1);
	jit_buf__u64(&dump->bytes, previous);
	jit_buf__u64(&dump->bytes, 0);
	jit_buf__u64(&dump->bytes, JIT_SYNTH_CODE + offset);
	jit_buf__u32(&dump->bytes, line);
	jit_buf__u32(&dump->bytes, 0);
	jit_buf__string(&dump->bytes, jit_str("/src/a.c"));
	jit_synth_dump__end(dump, start);
	return start;
}

JIT_TEST(late_lines_join_the_table, "late lines join their code's table, and the latest counts")
{
	const struct jit_wire_row row = { 0, 1, 0, jit_str("/src/a.c") };
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	size_t previous;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	previous = dump->bytes.size;
	jit_synth_dump__lines(dump, JIT_SYNTH_CODE, &row, 1);
	jit_synth_dump__load(dump, JIT_SYNTH_CODE, 0x30, "f");
	previous = add_late_line(dump, previous, 0x20, 9);
	previous = add_late_line(dump, previous, 0x10, 2);
	add_late_line(dump, previous, 0x20, 3);
	for (uint32_t i = 0; i < 3; i++) {
		struct jit_truth *truth = jit_synth__sample(&trial.synth, PID,
							    JIT_SYNTH_CODE + 0x10 * i + 1, "f");

		truth->file = "/src/a.c";
		truth->line = i + 1;
	}
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}
