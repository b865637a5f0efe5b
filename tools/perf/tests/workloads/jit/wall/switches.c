// SPDX-License-Identifier: GPL-2.0
/*
 * Two processes hand a byte to and fro as fast as they can, for two seconds. The parent prints its
 * pid, how many switches it made, and the microseconds for which it did not run.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static long long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(void)
{
	long long start = microseconds(CLOCK_MONOTONIC);
	int to[2], fro[2];
	struct rusage usage;
	char byte = 0;

	if (pipe(to) || pipe(fro))
		return 1;
	if (!fork()) {
		close(to[1]);
		while (read(to[0], &byte, 1) > 0 && write(fro[1], &byte, 1) > 0)
			continue;
		return 0;
	}
	while (microseconds(CLOCK_MONOTONIC) - start < 2000000) {
		if (write(to[1], &byte, 1) < 0 || read(fro[0], &byte, 1) < 0)
			return 1;
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("%d %ld %lld\n", getpid(), usage.ru_nvcsw + usage.ru_nivcsw,
	       microseconds(CLOCK_MONOTONIC) - start - microseconds(CLOCK_THREAD_CPUTIME_ID));
	return 0;
}
