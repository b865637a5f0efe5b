// SPDX-License-Identifier: GPL-2.0
/* Presents our tests to `perf test` as the cases of one suite. */
#include <stdio.h>
#include <stdlib.h>

#include "../tests.h"
#include "harness.h"

struct test_suite suite__jitdump = { .desc = "jitdump: the engine of perf inject --jit" };

static int run_case(struct test_suite *suite, int index)
{
	const char *reason;
	enum jit_test_result result = jit_test__run(jit_test__get(index < 0 ? 0 : index), &reason);

	(void)suite;
	if (result == JIT_TEST_SKIPPED) {
		fprintf(stderr, "%s\n", reason);
		return TEST_SKIP;
	}
	return result == JIT_TEST_PASSED ? TEST_OK : TEST_FAIL;
}

/* Only the linker knows how many tests there are, and older perfs give a suite no setup call. */
__attribute__((constructor)) static void list_cases(void)
{
	struct test_case *cases = calloc(jit_test__count() + 1, sizeof(*cases));

	if (!cases)
		abort();
	for (size_t i = 0; i < jit_test__count(); i++) {
		cases[i].name = jit_test__get(i)->title;
		cases[i].desc = cases[i].name;
		cases[i].run_case = run_case;
	}
	suite__jitdump.test_cases = cases;
}
