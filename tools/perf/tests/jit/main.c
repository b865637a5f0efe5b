// SPDX-License-Identifier: GPL-2.0
/* Runs the C suites without perf: all of them, or the tests whose title contains argv[1]. */
#include <stdio.h>
#include <string.h>

#include "harness.h"

int main(int argc, char **argv)
{
	bool failed = false;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; i < jit_test__count(); i++) {
		const struct jit_test *test = jit_test__get(i);
		enum jit_test_result result;
		const char *reason;

		if (argc > 1 && !strstr(test->title, argv[1]))
			continue;
		result = jit_test__run(test, &reason);
		if (result == JIT_TEST_SKIPPED)
			printf("ok - %s # SKIP %s\n", test->title, reason);
		else
			printf("%s - %s\n", result == JIT_TEST_PASSED ? "ok" : "not ok", test->title);
		failed |= result == JIT_TEST_FAILED;
	}
	return failed;
}
