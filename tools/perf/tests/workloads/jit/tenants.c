// SPDX-License-Identifier: GPL-2.0
/*
 * Three x86-64 functions take turns at one address, for a tenth of a second each. Their frames
 * differ in size, so the unwinding rules of one lead astray in the next.
 */
#include <err.h>
#include <jitdump.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int main(void)
{
	static const char *const names[] = { "tenant_a", "tenant_b", "tenant_c" };
	/* sub $N,%rsp; 1: dec %edi; jnz 1b; add $N,%rsp; ret */
	char bytes[] = "\x48\x83\xec\x00\xff\xcf\x75\xfc\x48\x83\xc4\x00\xc3";
	char *memory = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct jitdump *dump;

	if (memory == MAP_FAILED || jitdump_open(&dump, NULL))
		errx(1, "cannot start");
	/* An image's header lies before its code, and must not reach into another mapping. */
	memory += 4096;
	for (int i = 0; i < 3; i++) {
		const struct jitdump_code code = {
			.struct_size = sizeof(code), .name = names[i], .address = (uintptr_t)memory,
			.size = sizeof(bytes) - 1, .bytes = bytes,
		};
		clock_t end = clock() + CLOCKS_PER_SEC / 10;

		bytes[3] = bytes[11] = (char)(24 + 48 * i);
		memcpy(memory, bytes, code.size);
		if (jitdump_load(dump, &code))
			errx(1, "cannot log %s", code.name);
		while (clock() < end)
			((void (*)(int))memory)(10000000);
	}
	return -jitdump_close(dump);
}
