// SPDX-License-Identifier: GPL-2.0
/* native MODE: spends 0.3 s of CPU time in a way that tests one part of the stack walk. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define LARGE_FRAME 50000
#define SPELL (CLOCKS_PER_SEC * 3 / 10)

/* Tests rebuild this program with another name here. */
#ifndef WORK
#define WORK work
#endif

static volatile unsigned long sink = 3;
static size_t stride = 1000;

static inline __attribute__((always_inline)) unsigned long folded_in(unsigned long x)
{
	for (int i = 0; i < 100000; i++)
		x = x * 31 / sink + i;
	return x;
}

static KEEP void keep(unsigned long x)
{
	sink = x % 5 + 3;
}

/* It makes a call, since compilers give a leaf no frame pointer. */
static KEEP void WORK(void)
{
	keep(folded_in(sink));
}

static KEEP void ask_the_time(void)
{
	struct timespec now;

	for (int i = 0; i < 10000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static KEEP void read_zeros(void)
{
	static char zeros[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	sink += read(fd, zeros, sizeof(zeros)) < 0;
	close(fd);
}

static KEEP void touch_pages(void)
{
	const size_t size = 1 << 20;
	char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t at = 0; pages != MAP_FAILED && at < size; at += getpagesize())
		pages[at] = 1;
	munmap(pages, size);
}

static KEEP void with_large_frame(void)
{
	volatile char room[LARGE_FRAME];

	for (size_t at = 0; at < sizeof(room); at += stride)
		room[at] = 1;
	WORK();
	sink += room[0] - 1;
}

/* To the kernel, the text is then a frame: a pointer to the next, and a return address. */
static KEEP void with_stray_frame_pointer(void)
{
#ifdef __x86_64__
	static const char text[] __attribute__((aligned(16))) = "pointer:hunter22";
	unsigned long count = 1000000;

	asm volatile("mov %%rbp, %%r8; mov %1, %%rbp; 1: dec %0; jnz 1b; mov %%r8, %%rbp"
		     : "+r"(count) : "r"(text), "m"(text) : "r8");
	sink += *(const volatile char *)text - 'p';
#endif
}

/* Runs x86-64 code from a file that is no ELF file, as .NET does. */
static KEEP void run_plain_file(void)
{
	static void (*count_down)(long);

	if (!count_down)
		count_down = mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, open("code.bin", O_RDONLY), 0);
	count_down(1000000);
}

static KEEP void repeat(void (*step)(void))
{
	for (clock_t end = clock() + SPELL; clock() < end;)
		step();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "work";

	if (!strcmp(mode, "vdso")) {
		repeat(ask_the_time);
	} else if (!strcmp(mode, "kernel")) {
		repeat(read_zeros);
	} else if (!strcmp(mode, "deep")) {
		repeat(with_large_frame);
	} else if (!strcmp(mode, "gap")) {
		stride = LARGE_FRAME;
		repeat(with_large_frame);
	} else if (!strcmp(mode, "stray")) {
		repeat(with_stray_frame_pointer);
	} else if (!strcmp(mode, "plain")) {
		repeat(run_plain_file);
	} else if (!strcmp(mode, "pages")) {
		repeat(touch_pages);
		repeat(WORK);
	} else if (!strcmp(mode, "rename")) {
		prctl(PR_SET_NAME, "first");
		repeat(WORK);
		prctl(PR_SET_NAME, "second");
		repeat(ask_the_time);
	} else {
		repeat(WORK);
	}
	return puts("done") < 0;
}
