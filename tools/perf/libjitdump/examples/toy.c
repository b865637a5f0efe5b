// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A JIT compiler for a toy language, which tells perf about its code. For x86-64 and arm64.
 *
 *   def NAME ... end   a function, of `add N` and `spin N` lines; not logged if NAME starts with _
 *   call NAME          run it and print the sum
 *   move NAME          put its code elsewhere
 *   free NAME          give its memory back
 */
#include <err.h>
#include <jitdump.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SLOTS		16
#define SLOT_SIZE	1024
#define MAX_LINES	64

/* Up to three 32-bit words of machine code; x86's are filled up with no-ops. */
#ifdef __aarch64__
#define ENTER		{ 0x52800000 }
#define ADD(n)		{ 0x11000000 | ((n) & 0x7f) << 10 }
#define SPIN(n)		{ 0x52a00001 | ((n) & 0xffff) << 5, 0x71000421, 0x54ffffe1 }
#define LEAVE		{ 0xd65f03c0 }
#else
#define ENTER		{ 0x9090c031 }
#define ADD(n)		{ 0x9000c083 | ((n) & 0x7f) << 16 }
#define SPIN(n)		{ 0xb9909090, (n) << 16, 0xfc75c9ff }
#define LEAVE		{ 0x909090c3 }
#endif

static char (*slots)[SLOT_SIZE], names[SLOTS][32];
static struct jitdump_line lines[MAX_LINES];
static struct jitdump_code code;
static struct jitdump_line here;
static struct jitdump *dump;

/* The empty name finds a free slot. */
static int find(const char *name)
{
	for (int slot = 0; slot < SLOTS; slot++)
		if (!strcmp(names[slot], name))
			return slot;
	errx(1, "%s:%u: no such function, or no room", here.file, here.line);
}

static void emit(const uint32_t words[3])
{
	if (!code.name || code.nr_lines == MAX_LINES)
		errx(1, "%s:%u: outside a function, or too long", here.file, here.line);
	here.offset = code.size;
	lines[code.nr_lines++] = here;
	for (int i = 0; i < 3 && words[i]; i++, code.size += sizeof(*words))
		memcpy((char *)code.bytes + code.size, &words[i], sizeof(*words));
}

/* Profiling is not worth dying for. */
static void report(int err)
{
	if (err)
		warnx("%s:%u: not logged: %s", here.file, here.line, strerror(-err));
}

static void run(const char *verb, const char *word)
{
	uint32_t number = strtoul(word, NULL, 10);

	if (!strcmp(verb, "def")) {
		int slot = find("");

		snprintf(names[slot], sizeof(names[slot]), "%s", word);
		code = (struct jitdump_code){ .struct_size = sizeof(code), .name = names[slot],
			.address = (uintptr_t)slots[slot], .bytes = slots[slot], .lines = lines };
		emit((uint32_t[3])ENTER);
	} else if (!strcmp(verb, "add")) {
		emit((uint32_t[3])ADD(number));
	} else if (!strcmp(verb, "spin") && number & 0xffff) {
		emit((uint32_t[3])SPIN(number));
	} else if (!strcmp(verb, "end")) {
		emit((uint32_t[3])LEAVE);
		report(code.name[0] == '_' ? 0 : jitdump_load(dump, &code));
		code.name = NULL;
	} else if (!strcmp(verb, "call") && word[0] && !code.name) {
		char *start = slots[find(word)];

		__builtin___clear_cache(start, start + SLOT_SIZE);
		printf("%s = %d\n", word, ((int (*)(void))start)());
	} else if (!strcmp(verb, "move") && word[0] && !code.name) {
		int from = find(word), to = find("");

		memcpy(slots[to], slots[from], SLOT_SIZE);
		memcpy(names[to], names[from], sizeof(names[to]));
		names[from][0] = '\0';
		report(jitdump_move(dump, (uintptr_t)slots[from], (uintptr_t)slots[to]));
	} else if (!strcmp(verb, "free")) {
		int slot = find(word);

		names[slot][0] = '\0';
		report(word[0] == '_' ? 0 : jitdump_unload(dump, (uintptr_t)slots[slot]));
	} else {
		errx(1, "%s:%u: bad statement", here.file, here.line);
	}
}

int main(int argc, char **argv)
{
	FILE *source = argc == 2 ? fopen(argv[1], "r") : NULL;
	char text[128];

	if (!source)
		errx(2, "usage: toy READABLE-FILE");
	here.file = argv[1];
	slots = mmap(NULL, (size_t)SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (slots == MAP_FAILED)
		err(1, "mmap");
	report(jitdump_open(&dump, NULL));
	for (here.line = 1; fgets(text, sizeof(text), source); here.line++) {
		char verb[32], word[32] = "";

		if (sscanf(text, "%31s %31s", verb, word) > 0 && verb[0] != '#')
			run(verb, word);
	}
	report(jitdump_close(dump));
	return fclose(source);
}
