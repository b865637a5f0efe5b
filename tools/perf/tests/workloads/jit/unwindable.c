// SPDX-License-Identifier: GPL-2.0
/* Spins under a stack that is whole, "deep" or "opaque", as its argument says. x86-64 only. */
#include <signal.h>
#include <string.h>
#include <sys/time.h>

static unsigned long sink;
static volatile sig_atomic_t done;

void opaque(void (*callee)(void));

/* It has no unwinding rules, and spoils the frame pointer. */
__asm__(".text\n.type opaque, @function\nopaque:\n"
	"push %rbp\nmov $1, %ebp\ncall *%rdi\npop %rbp\nret\n"
	".size opaque, . - opaque");

static __attribute__((noinline)) void spin(void)
{
	while (!done)
		__asm__ volatile("inc %0" : "+m"(sink));
}

static __attribute__((noinline)) void deep(void)
{
	char room[20000];

	spin();
	__asm__ volatile("" : "=m"(room));
}

static void finish(int number)
{
	done = number;
}

int main(int argc, char **argv)
{
	const struct itimerval cpu_time = { .it_value.tv_usec = 400000 };

	signal(SIGVTALRM, finish);
	setitimer(ITIMER_VIRTUAL, &cpu_time, NULL);
	if (argc > 1 && !strcmp(argv[1], "deep"))
		deep();
	else if (argc > 1 && !strcmp(argv[1], "opaque"))
		opaque(spin);
	else
		spin();
	return !sink;
}
