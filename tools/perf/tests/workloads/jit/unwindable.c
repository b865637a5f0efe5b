// SPDX-License-Identifier: GPL-2.0
/* Spins under a stack that is whole, "deep" or "opaque", as its argument says. x86-64 only. */
#include <string.h>

static unsigned long sink;

void opaque(void (*callee)(void));

/* It has no unwinding rules, and spoils the frame pointer. */
__asm__(".text\n.type opaque, @function\nopaque:\n"
	"push %rbp\nmov $1, %ebp\ncall *%rdi\npop %rbp\nret\n"
	".size opaque, . - opaque");

static __attribute__((noinline)) void spin(void)
{
	for (unsigned long i = 0; i < 300000000; i++)
		__asm__ volatile("inc %0" : "+m"(sink));
}

static __attribute__((noinline)) void deep(void)
{
	char room[20000];

	spin();
	__asm__ volatile("" : "=m"(room));
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "deep"))
		deep();
	else if (argc > 1 && !strcmp(argv[1], "opaque"))
		opaque(spin);
	else
		spin();
	return !sink;
}
