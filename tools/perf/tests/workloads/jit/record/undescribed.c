// SPDX-License-Identifier: GPL-2.0
/*
 * Spends a fifth of a second of CPU time in code that no log describes. The code is in anonymous
 * memory or, with an argument, in a file of that name, which is no ELF file.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SIZE 256

static void __attribute__((noinline)) spin(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		continue;
}

int main(int argc, char **argv)
{
	int fd = argc > 1 ? open(argv[1], O_RDWR | O_CREAT, 0600) : -1;
	char *code;

	if (argc > 1 && ftruncate(fd, SIZE))
		return 1;
	code = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | (argc > 1 ? 0 : MAP_ANONYMOUS), fd, 0);
	if (code == MAP_FAILED)
		return 1;
	memcpy(code, spin, SIZE);
	__builtin___clear_cache(code, code + SIZE);
	while (clock() < CLOCKS_PER_SEC / 5)
		((void (*)(void))code)();
	return 0;
}
