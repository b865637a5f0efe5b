// SPDX-License-Identifier: GPL-2.0
/* Where the fields that we read are, in each version of CPython on a 64-bit processor. */
#include "../../../preload/python.h"
#include "python.h"

/* No field is further into its structure. */
#define MAX_OFFSET (1 << 20)

struct version {
	uint16_t fixed[JIT_PY_FIELDS];
	/* Where the table at the start of _PyRuntime has the offset, for those that are not fixed. */
	uint16_t listed_at[JIT_PY_FIELDS];
};

/* A minor version keeps these for life, since extension modules depend on them. */
static const struct version versions[] = {
	[11 - JIT_PYTHON_FIRST_MINOR].fixed = {
		[JIT_PY_FIRST_INTERPRETER] = 40, [JIT_PY_NEXT_INTERPRETER] = 0,
		[JIT_PY_FIRST_THREAD] = 16, [JIT_PY_NEXT_THREAD] = 8, [JIT_PY_THREAD_ID] = 160,
		[JIT_PY_CFRAME] = 56, [JIT_PY_PREVIOUS_CFRAME] = 16, [JIT_PY_CURRENT_FRAME] = 8,
		[JIT_PY_PREVIOUS_FRAME] = 48, [JIT_PY_CODE] = 32, [JIT_PY_INSTRUCTION] = 56,
		[JIT_PY_OWNER] = 69, [JIT_PY_IS_ENTRY] = 68,
		[JIT_PY_FILE] = 112, [JIT_PY_NAME] = 128, [JIT_PY_LINE_TABLE] = 136,
		[JIT_PY_FIRST_LINE] = 72, [JIT_PY_BYTECODE] = 184,
		[JIT_PY_ASCII_TEXT] = 48, [JIT_PY_OTHER_TEXT] = 72,
	},
	[12 - JIT_PYTHON_FIRST_MINOR].fixed = {
		[JIT_PY_FIRST_INTERPRETER] = 40, [JIT_PY_NEXT_INTERPRETER] = 0,
		[JIT_PY_FIRST_THREAD] = 72, [JIT_PY_NEXT_THREAD] = 8, [JIT_PY_THREAD_ID] = 144,
		[JIT_PY_CFRAME] = 56, [JIT_PY_CURRENT_FRAME] = 0,
		[JIT_PY_PREVIOUS_FRAME] = 8, [JIT_PY_CODE] = 0, [JIT_PY_INSTRUCTION] = 56,
		[JIT_PY_OWNER] = 70,
		[JIT_PY_FILE] = 112, [JIT_PY_NAME] = 128, [JIT_PY_LINE_TABLE] = 136,
		[JIT_PY_FIRST_LINE] = 68, [JIT_PY_BYTECODE] = 192, [JIT_PY_CODE_VERSION] = 92,
		[JIT_PY_ASCII_TEXT] = 40, [JIT_PY_OTHER_TEXT] = 56,
	},
	[13 - JIT_PYTHON_FIRST_MINOR] = {
		.fixed = { [JIT_PY_CODE_VERSION] = 92, [JIT_PY_OTHER_TEXT] = 56 },
		.listed_at = {
			[JIT_PY_FIRST_INTERPRETER] = 40, [JIT_PY_NEXT_INTERPRETER] = 64,
			[JIT_PY_FIRST_THREAD] = 72, [JIT_PY_NEXT_THREAD] = 168,
			[JIT_PY_THREAD_ID] = 200, [JIT_PY_CURRENT_FRAME] = 184,
			[JIT_PY_PREVIOUS_FRAME] = 232, [JIT_PY_CODE] = 240,
			[JIT_PY_INSTRUCTION] = 248, [JIT_PY_OWNER] = 264,
			[JIT_PY_FILE] = 280, [JIT_PY_NAME] = 296, [JIT_PY_LINE_TABLE] = 304,
			[JIT_PY_FIRST_LINE] = 312, [JIT_PY_BYTECODE] = 344, [JIT_PY_ASCII_TEXT] = 560,
		},
	},
	[14 - JIT_PYTHON_FIRST_MINOR] = {
		.fixed = { [JIT_PY_CODE_VERSION] = 92, [JIT_PY_OTHER_TEXT] = 56 },
		.listed_at = {
			[JIT_PY_FIRST_INTERPRETER] = 40, [JIT_PY_NEXT_INTERPRETER] = 64,
			[JIT_PY_FIRST_THREAD] = 72, [JIT_PY_NEXT_THREAD] = 192,
			[JIT_PY_THREAD_ID] = 224, [JIT_PY_CURRENT_FRAME] = 208,
			[JIT_PY_PREVIOUS_FRAME] = 256, [JIT_PY_CODE] = 264,
			[JIT_PY_INSTRUCTION] = 272, [JIT_PY_OWNER] = 288,
			[JIT_PY_FILE] = 320, [JIT_PY_NAME] = 336, [JIT_PY_LINE_TABLE] = 344,
			[JIT_PY_FIRST_LINE] = 352, [JIT_PY_BYTECODE] = 384, [JIT_PY_ASCII_TEXT] = 640,
		},
	},
};

_Static_assert(JIT_COUNT(versions) == JIT_PYTHON_LAST_MINOR + 1 - JIT_PYTHON_FIRST_MINOR,
	       "each version has a layout");

static bool has_table(struct jit_remote *memory, uint64_t runtime, uint64_t version)
{
	char cookie[8];

	jit_remote__copy(memory, runtime, cookie, sizeof(cookie));
	return !memcmp(cookie, "xdebugpy", sizeof(cookie)) &&
	       jit_remote__u64(memory, runtime + sizeof(cookie)) == version;
}

const char *jit_python__examine(struct jit_interpreter *interpreter, struct jit_remote *memory)
{
	uint64_t runtime = interpreter->symbols[JIT_PY_RUNTIME];
	uint64_t version = interpreter->symbols[JIT_PY_VERSION] ?
			   jit_remote__u64(memory, interpreter->symbols[JIT_PY_VERSION]) : 0;
	const char *objection = jit_python__objection(version, jit_remote__u64(memory, runtime +
										JIT_PYTHON_FREE_THREADED_AT));
	unsigned int minor = jit_python__minor(version);
	const struct version *known;

	if (objection)
		return objection;
	if (minor >= JIT_PYTHON_MINOR_WITH_TABLE && !has_table(memory, runtime, version))
		return "it is a build that we do not know";
	known = &versions[minor - JIT_PYTHON_FIRST_MINOR];
	for (int field = 0; field < JIT_PY_FIELDS; field++) {
		uint64_t offset = known->listed_at[field] ?
				  jit_remote__u64(memory, runtime + known->listed_at[field]) :
				  known->fixed[field];

		if (offset > MAX_OFFSET)
			return "it is a build that we do not know";
		interpreter->layout[field] = offset;
	}
	return NULL;
}
