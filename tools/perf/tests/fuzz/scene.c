// SPDX-License-Identifier: GPL-2.0
#include "scene.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../util/jit/recording/writer.h"

#define PID JIT_SYNTH_PID
#define CHILD (PID + 1)
#define SIZE 32
#define V8_BIAS 0x40
/* Less than the packed data, so that some record spans two pieces. */
#define PACKED_PIECE 128
#define SCRIPT "/home/user/project/script.js"

static uint64_t place(unsigned int number)
{
	return JIT_SYNTH_CODE + 0x1000 + number * 0x100ULL;
}

/* A function that sets up a frame, branches and returns. */
static void load(struct jit_synth_dump *dump, uint64_t addr, const char *name, unsigned int traits)
{
	static const uint8_t x86[] = {
		0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 0x10, 0x74, 0x01, 0x90, 0xc9, 0xc3,
	};
	static const uint8_t arm64[] = {
		0xfd, 0x7b, 0xbf, 0xa9, 0xfd, 0x03, 0x00, 0x91, 0x20, 0x00, 0x00, 0x54,
		0xfd, 0x7b, 0xc1, 0xa8, 0xc0, 0x03, 0x5f, 0xd6,
	};
	bool is_arm = traits & JIT_SCENE_ARM64;

	jit_synth_dump__load(dump, addr, SIZE, name);
	memcpy(dump->bytes.data + dump->bytes.size - SIZE, is_arm ? arm64 : x86,
	       is_arm ? sizeof(arm64) : sizeof(x86));
}

static void lines(struct jit_synth_dump *dump, uint64_t addr, unsigned int traits)
{
	bool v8 = traits & JIT_SCENE_V8;
	uint64_t bias = v8 ? V8_BIAS : 0;
	/* Node 20 overwrites the start of a script's name. */
	const struct jit_wire_row rows[] = {
		{ bias + 8, 12, 1, jit_str(SCRIPT) },
		{ bias, 10, 0, jit_str("\xff") },
		{ bias + 12, 300, 0, jit_str(v8 ? "\1\2ome/user/project/library.js" : "other.js") },
	};

	jit_synth_dump__lines(dump, addr, rows, JIT_COUNT(rows));
}

static void inlines(struct jit_synth_dump *dump, uint64_t addr)
{
	static const char strings[] = "outer\0inner\0innermost\0toy.c";
	static const uint32_t rows[][2] = { { 0, 0 }, { 4, 2 }, { 8, 1 }, { 12, JIT_NONE } };
	static const uint32_t positions[][7] = {
		{ JIT_NONE, 0, 3, 1, 1, 2, 1 }, { 0, 1, 3, 10, 1, 11, 1 }, { 1, 2, JIT_NONE, 0, 0, 5, 0 },
	};

	jit_synth_dump__inlines(dump, addr, &(struct jit_synth_inlines){
		rows, positions, JIT_COUNT(rows), JIT_COUNT(positions), { strings, sizeof(strings) },
	});
}

/* An x86-64 CIE and FDE for the next function, which they would follow in memory. */
static void unwinding(struct jit_synth_dump *dump)
{
	static const uint8_t cie[] = {
		1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0,
	};
	static const uint8_t fde[] = { 0, 0x41, 0x0e, 16, 0x86, 2, 0x43, 0x0d, 6, 0, 0, 0 };
	const uint32_t fde_at = 8 + sizeof(cie), hdr_size = 20;
	const uint32_t size = fde_at + 16 + sizeof(fde) + 4 + hdr_size;
	size_t offset = jit_synth_dump__begin(dump, JIT_WIRE_UNWINDING);
	struct jit_buf *out = &dump->bytes;

	jit_buf__u64(out, size);
	jit_buf__u64(out, hdr_size);
	jit_buf__u64(out, size);
	jit_buf__u32(out, 4 + sizeof(cie));
	jit_buf__u32(out, 0);
	jit_buf__bytes(out, cie, sizeof(cie));
	jit_buf__u32(out, 12 + sizeof(fde));
	jit_buf__u32(out, fde_at + 4);
	jit_buf__u32(out, -(SIZE + fde_at + 8));
	jit_buf__u32(out, SIZE);
	jit_buf__bytes(out, fde, sizeof(fde));
	jit_buf__zeros(out, 4 + hdr_size);
	jit_synth_dump__end(dump, offset);
}

/* A method whose id is @id, and whose one line starts at its first bytecode. */
static void method(struct jit_synth_dump *dump, uint64_t id, const char *name)
{
	size_t offset = jit_synth_dump__begin(dump, JIT_WIRE_METHODS);
	struct jit_buf *out = &dump->bytes;

	jit_buf__u64(out, dump->synth->now - 1);
	jit_buf__u32(out, 1);
	jit_buf__string(out, jit_str("A.java"));
	jit_buf__u64(out, id);
	jit_buf__u64(out, id - SIZE);
	jit_buf__u32(out, 4);
	jit_buf__u32(out, 1);
	jit_buf__u16(out, 0);
	jit_buf__u16(out, 7);
	jit_buf__string(out, jit_str(name));
	jit_synth_dump__end(dump, offset);
}

/* What the Java agent logs besides code, and a tier for the load at @addr that comes next. */
static void annex(struct jit_synth_dump *dump, uint64_t addr)
{
	static const int32_t layout[] = { -24, -64, 3, 13 };
	size_t offset = jit_synth_dump__begin(dump, JIT_WIRE_INTERPRETER);
	struct jit_buf *out = &dump->bytes;

	for (size_t i = 0; i < JIT_COUNT(layout); i++)
		jit_buf__u32(out, layout[i]);
	jit_synth_dump__end(dump, offset);
	method(dump, addr, "A.first()");
	jit_synth_dump__end(dump, jit_synth_dump__begin(dump, JIT_WIRE_METHODS_END));
	method(dump, addr, "A.second()");
	method(dump, addr, "A.third()");

	offset = jit_synth_dump__begin(dump, JIT_WIRE_THREAD);
	jit_buf__u32(out, PID);
	jit_buf__u32(out, PID);
	jit_buf__u64(out, 0x7000);
	jit_buf__u64(out, 0x1000);
	jit_buf__string(out, jit_str("a thread with a long name"));
	jit_synth_dump__end(dump, offset);

	offset = jit_synth_dump__begin(dump, JIT_WIRE_TIER);
	jit_buf__u64(out, addr);
	jit_buf__string(out, jit_str("C1"));
	jit_synth_dump__end(dump, offset);
}

static void play(struct jit_synth *synth, struct jit_synth_dump *dump, unsigned int traits)
{
	lines(dump, place(0), traits);
	load(dump, place(0), "JS:*lined " SCRIPT ":9:1", traits);
	inlines(dump, place(1));
	load(dump, place(1), "outer", traits);
	unwinding(dump);
	load(dump, place(2), "JS:^unwound " SCRIPT ":20:1", traits);
	lines(dump, place(2), traits);
	for (unsigned int i = 0; i < 3; i++)
		jit_synth__sample(synth, PID, place(i) + 4, NULL);
	jit_synth__stack(synth, PID, (uint64_t[]){ place(1) + 8, place(2) + 11, place(0) + 11 }, 3);
	jit_synth__round(synth);

	jit_synth__fork(synth, CHILD, PID);
	jit_synth_dump__move(dump, place(1), place(3), SIZE);
	jit_synth_dump__unload(dump, place(2));
	lines(dump, place(0), traits);
	load(dump, place(0), "JS:*lined " SCRIPT ":9:1", traits);
	jit_synth__sample(synth, PID, place(0), NULL);
	jit_buf__bytes(&dump->bytes, "torn", 4);
	load(dump, place(0) + 8, "successor", traits);
	if (!(traits & JIT_SCENE_V8)) {
		load(dump, place(4), "call_stub", traits);
		annex(dump, place(5));
		load(dump, place(5), "Interpreter", traits);
	}
	for (unsigned int i = 0; i < 6; i++) {
		jit_synth__sample(synth, PID, place(i) + 8, NULL);
		jit_synth__sample(synth, CHILD, place(i) + 8, NULL);
	}
	jit_synth__mmap(synth, PID, place(0), 0x1000, "/lib/libtoy.so", MAP_PRIVATE);
	jit_synth__sample(synth, PID, place(3), NULL);
	jit_synth__exit(synth, CHILD);
	jit_synth__exit(synth, PID);
	jit_synth__round(synth);
}

static const char *write_map(void)
{
	char text[256], name[32];
	int size = snprintf(text, sizeof(text),
			    "%" PRIx64 " 20 listed\n0x%" PRIX64 "\t0x10 overlapping row\r\nbad line\n",
			    place(4), place(4) + 8);

	snprintf(name, sizeof(name), "perf-%u.map", PID);
	return jit_synth__file(name, text, size);
}

static const char *turn_into_pipe(const char *path)
{
	const char *piped = jit_test__path("pipe.data");
	int fd = open(piped, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct jit_recording recording;
	struct jit_additions nothing;
	struct jit_diag diag = { 0 };
	struct jit_buf head;

	if (EXPECT(!jit_recording__open(&recording, path, false, &diag))) {
		jit_additions__init(&nothing, &recording);
		head = (struct jit_buf){ .swap = recording.swap };
		EXPECT(!jit_framing__pipe(&recording, &nothing, &head, &diag));
		EXPECT(!jit_write_all(fd, head.data, head.size));
		EXPECT(!jit_part__copy(recording.parts, &nothing, fd, &diag));
		jit_buf__free(&head);
	}
	jit_recording__close(&recording);
	EXPECT(!close(fd));
	return piped;
}

struct jit_scene jit_scene__write(unsigned int traits)
{
	struct jit_synth_dump *dump;
	struct jit_synth synth;
	struct jit_scene scene;

	jit_synth__init(&synth);
	synth.swap = traits & JIT_SCENE_SWAPPED;
	synth.monotonic = !(traits & JIT_SCENE_OTHER_CLOCK);
	synth.sample_type |= JIT_SAMPLE_CALLCHAIN;
	synth.unwindable = traits & JIT_SCENE_STACKS;
	if (traits & JIT_SCENE_STACKS)
		synth.sample_type |= JIT_SAMPLE_ID | JIT_SAMPLE_BRANCH_STACK | JIT_SAMPLE_REGS_USER |
				     JIT_SAMPLE_STACK_USER;
	dump = jit_synth__spawn(&synth, PID);
	if (traits & JIT_SCENE_V8)
		jit_buf__set_u32(&dump->bytes, JIT_SYNTH_SIGNATURE_AT, JIT_WIRE_SIGNED_V8);
	if (traits & JIT_SCENE_ARM64)
		jit_buf__set_u32(&dump->bytes, JIT_SYNTH_MACHINE_AT, EM_AARCH64);
	play(&synth, dump, traits);
	if (traits & JIT_SCENE_COMPRESSED)
		jit_synth__compress(&synth, JIT_RECORD_COMPRESSED, PACKED_PIECE);

	scene = (struct jit_scene){ jit_synth__write(&synth), dump->path, write_map() };
	if (traits & JIT_SCENE_PIPE)
		scene.recording = turn_into_pipe(scene.recording);
	jit_synth__free(&synth);
	return scene;
}
