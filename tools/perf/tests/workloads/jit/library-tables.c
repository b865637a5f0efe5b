// SPDX-License-Identifier: GPL-2.0
/*
 * Logs an x86-64 function that has an inlined call and no frame pointer, and runs it for a tenth
 * of a second. With the argument "forever" it does so until it is killed; with "fork", a child moves
 * it and runs it.
 */
#include <err.h>
#include <jitdump.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* sub $40,%rsp; 1: dec %edi; jnz 1b; add $40,%rsp; ret */
static const char bytes[] = "\x48\x83\xec\x28\xff\xcf\x75\xfc\x48\x83\xc4\x28\xc3";

/* With no augmentation, so with absolute pointers, which the library has to convert. */
static struct {
	uint32_t cie_size, cie_id;
	uint8_t cie[16];
	uint32_t fde_size, cie_distance;
	uint64_t start, size;
	uint8_t program[8];
} eh_frame = {
	20, 0, { 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1 },
	28, 28, 0, sizeof(bytes) - 1, { 0x44, 0x0e, 48, 0x48, 0x0e, 8 },
};

static const struct jitdump_line lines[] = {
	{ 0, 1, 0, "/src/outer.x" }, { 4, 21, 0, "/src/inner.x" }, { 8, 3, 0, "/src/outer.x" },
};

static const struct jitdump_position positions[] = {
	{ "outer", "/src/outer.x", JITDUMP_NO_CALLER, 2, 0, 1, 0 },
	{ "inner", "/src/inner.x", 0, 21, 0, 20, 0 },
};

static const struct jitdump_range ranges[] = {
	{ 0, JITDUMP_NO_POSITION }, { 4, 1 }, { 8, JITDUMP_NO_POSITION },
};

/* perf 7.3 finds lines only in an image that has 64 KiB to itself below its code. */
#define ROOM_BELOW (128 << 10)

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	char *region = mmap(NULL, ROOM_BELOW + 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *memory = region + ROOM_BELOW;
	const struct jitdump_code code = {
		.struct_size = sizeof(code),
		.name = "outer",
		.address = (uintptr_t)memory,
		.size = sizeof(bytes) - 1,
		.bytes = bytes,
		.lines = lines, .nr_lines = 3,
		.positions = positions, .nr_positions = 2,
		.ranges = ranges, .nr_ranges = 3,
		.eh_frame = &eh_frame, .eh_frame_size = sizeof(eh_frame),
		.room_after = strcmp(mode, "fork") ? 1024 : 0,
	};
	struct jitdump *dump;

	eh_frame.start = code.address;
	if (region == MAP_FAILED || jitdump_open(&dump, NULL) || jitdump_load(dump, &code))
		errx(1, "cannot log the code");
	if (!strcmp(mode, "fork")) {
		int status;

		if (fork())
			return wait(&status) < 0 || status || jitdump_close(dump);
		memory += 2048;
		if (jitdump_move(dump, code.address, (uintptr_t)memory))
			errx(1, "cannot log the move");
	}
	memcpy(memory, bytes, code.size);
	puts("ready");
	fflush(stdout);
	do {
		((void (*)(int))memory)(20000000);
	} while (!strcmp(mode, "forever") || clock() < CLOCKS_PER_SEC / 10);
	return -jitdump_close(dump);
}
