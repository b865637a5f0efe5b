/* SPDX-License-Identifier: GPL-2.0 */
/* The C suites, which run alone (main.c) and as `perf test jitdump` (perf-suite.c). */
#ifndef JIT_TESTS_HARNESS_H
#define JIT_TESTS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jit_test {
	const char *title;
	void (*run)(void);
};

enum jit_test_result { JIT_TEST_PASSED, JIT_TEST_FAILED, JIT_TEST_SKIPPED };

/* Defines and registers a test: JIT_TEST(cursor_stops, "a cursor stops at the end") { ... } */
#define JIT_TEST(name, text)								\
	static void name(void);								\
	static const struct jit_test name##_test = { "jitdump: " text, name };		\
	static const struct jit_test *name##_entry					\
		__attribute__((used, section("jit_tests"))) = &name##_test;		\
	static void name(void)

/* These record a failure and evaluate to whether the check held; the test goes on. */
#define EXPECT(condition) \
	((condition) ? true : (jit_test__fail(__FILE__, __LINE__, #condition), false))
#define EXPECT_EQ(found, wanted) jit_test__equal(__FILE__, __LINE__, #found, (found), (wanted))
#define EXPECT_STR(found, wanted) jit_test__same(__FILE__, __LINE__, #found, (found), (wanted))

void jit_test__fail(const char *file, int line, const char *what);
bool jit_test__equal(const char *file, int line, const char *what, uint64_t found, uint64_t wanted);
bool jit_test__same(const char *file, int line, const char *what, const char *found,
		    const char *wanted);

/* Marks the running test as skipped; it should then return. */
void jit_test__skip(const char *reason);

/* A path in a folder that is made for the running test and removed after it, as is the string. */
const char *jit_test__path(const char *name);

/* The next number of a sequence that depends only on the seed in @state. */
uint64_t jit_test__random(uint64_t *state);

size_t jit_test__count(void);
const struct jit_test *jit_test__get(size_t index);
enum jit_test_result jit_test__run(const struct jit_test *test, const char **skip_reason);

#endif /* JIT_TESTS_HARNESS_H */
