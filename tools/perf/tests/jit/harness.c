// SPDX-License-Identifier: GPL-2.0
#include "harness.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../util/jit/base/file.h"

/* The linker makes these for a section whose name is an identifier. */
extern const struct jit_test *first_test[] __asm__("__start_jit_tests");
extern const struct jit_test *past_last_test[] __asm__("__stop_jit_tests");

struct scratch_path {
	struct scratch_path *next;
	char text[PATH_MAX];
};

static struct {
	unsigned int failures;
	const char *skip_reason;
	char folder[PATH_MAX / 2];
	struct scratch_path *paths;
} running;

#define MAX_FAILURES_SHOWN 10

void jit_test__fail(const char *file, int line, const char *what)
{
	if (running.failures++ < MAX_FAILURES_SHOWN)
		fprintf(stderr, "#   %s:%d: %s\n", file, line, what);
}

bool jit_test__equal(const char *file, int line, const char *what, uint64_t found, uint64_t wanted)
{
	char text[512];

	if (found == wanted)
		return true;
	snprintf(text, sizeof(text), "%s is %#" PRIx64 ", not %#" PRIx64, what, found, wanted);
	jit_test__fail(file, line, text);
	return false;
}

bool jit_test__same(const char *file, int line, const char *what, const char *found,
		    const char *wanted)
{
	char text[1024];

	if (found && !strcmp(found, wanted))
		return true;
	snprintf(text, sizeof(text), "%s is \"%s\", not \"%s\"", what, found ?: "(null)", wanted);
	jit_test__fail(file, line, text);
	return false;
}

void jit_test__skip(const char *reason)
{
	running.skip_reason = reason;
}

const char *jit_test__path(const char *name)
{
	struct scratch_path *path = malloc(sizeof(*path));

	if (!path)
		abort();
	if (!running.folder[0]) {
		snprintf(running.folder, sizeof(running.folder), "%s/jit-test.XXXXXX",
			 getenv("TMPDIR") ?: "/tmp");
		if (!mkdtemp(running.folder)) {
			perror(running.folder);
			abort();
		}
	}
	snprintf(path->text, sizeof(path->text), "%s/%s", running.folder, name);
	path->next = running.paths;
	running.paths = path;
	return path->text;
}

uint64_t jit_test__random(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 32) * 0xd6e8feb86659fd93ULL;
	value = (value ^ value >> 32) * 0xd6e8feb86659fd93ULL;
	return value ^ value >> 32;
}

size_t jit_test__count(void)
{
	return ((uintptr_t)past_last_test - (uintptr_t)first_test) / sizeof(void *);
}

const struct jit_test *jit_test__get(size_t index)
{
	return first_test[index];
}

enum jit_test_result jit_test__run(const struct jit_test *test, const char **skip_reason)
{
	memset(&running, 0, sizeof(running));
	test->run();

	if (running.folder[0])
		jit_remove_tree(running.folder);
	while (running.paths) {
		struct scratch_path *path = running.paths;

		running.paths = path->next;
		free(path);
	}
	*skip_reason = running.skip_reason;
	if (running.failures)
		return JIT_TEST_FAILED;
	return running.skip_reason ? JIT_TEST_SKIPPED : JIT_TEST_PASSED;
}
