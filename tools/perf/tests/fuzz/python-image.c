// SPDX-License-Identifier: GPL-2.0
#include "python-image.h"

#include "../../util/jit/runtimes/python.h"
#include "../jit/harness.h"

#define OBJECT_SIZE 256
#define TABLE_SIZE 648
/* The places of the objects, in units of their size. */
enum { INTERPRETER = 6, THREAD, CFRAME, FRAMES, SHIM = FRAMES + 3, CODE, NAME, LINES, TYPES, END = TYPES + 3 };

static struct jit_buf *image;

static uint64_t address_of(unsigned int object)
{
	return FUZZ_PYTHON_BASE + object * OBJECT_SIZE;
}

static void put(unsigned int object, size_t offset, uint64_t value, size_t size)
{
	memcpy(image->data + (size_t)object * OBJECT_SIZE + offset, &value, size);
}

static size_t fetch(const struct jit_remote_page *pages, size_t count, uint8_t *into)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t offset = pages[i].address - FUZZ_PYTHON_BASE;

		if (jit_sub_capped(image->size, offset) < JIT_REMOTE_PAGE)
			return i;
		memcpy(into + i * JIT_REMOTE_PAGE, image->data + offset, JIT_REMOTE_PAGE);
	}
	return count;
}

static void put_objects(const uint32_t *layout)
{
	static const char *const types[] = { "code", "str", "bytes" };
	unsigned int holder = layout[JIT_PY_CFRAME] ? CFRAME : THREAD;

	put(0, layout[JIT_PY_FIRST_INTERPRETER], address_of(INTERPRETER), 8);
	put(INTERPRETER, layout[JIT_PY_FIRST_THREAD], address_of(THREAD), 8);
	put(THREAD, layout[JIT_PY_THREAD_ID], FUZZ_PYTHON_TID, 8);
	if (holder == CFRAME) {
		put(THREAD, layout[JIT_PY_CFRAME], address_of(CFRAME), 8);
		/* A thread's root cframe has no frame, so zeros stand for it. */
		put(CFRAME, layout[JIT_PY_PREVIOUS_CFRAME], address_of(END), 8);
	}
	put(holder, layout[JIT_PY_CURRENT_FRAME], address_of(FRAMES), 8);
	for (unsigned int frame = FRAMES; frame < SHIM; frame++) {
		bool is_last = frame + 1 == SHIM && layout[JIT_PY_IS_ENTRY];

		put(frame, layout[JIT_PY_PREVIOUS_FRAME], is_last ? 0 : address_of(frame + 1), 8);
		put(frame, layout[JIT_PY_CODE], address_of(CODE), 8);
		put(frame, layout[JIT_PY_INSTRUCTION],
		    address_of(CODE) + layout[JIT_PY_BYTECODE] + 2ULL * (frame - FRAMES), 8);
		if (is_last)
			put(frame, layout[JIT_PY_IS_ENTRY], 1, 1);
	}
	put(SHIM, layout[JIT_PY_OWNER], 3, 1);
	put(CODE, layout[JIT_PY_NAME], address_of(NAME), 8);
	put(CODE, layout[JIT_PY_FILE], address_of(NAME), 8);
	put(CODE, layout[JIT_PY_LINE_TABLE], address_of(LINES), 8);
	put(CODE, layout[JIT_PY_FIRST_LINE], 10, 4);
	/* A compact ASCII string, "f". And a table that goes on one line, two lines, and none. */
	put(NAME, 16, 1, 8);
	put(NAME, 32, 0x64, 1);
	put(NAME, layout[JIT_PY_ASCII_TEXT], 'f', 1);
	put(LINES, 16, 6, 8);
	put(LINES, 32, 0xf804e80000d8, 8);
	for (unsigned int i = 0; i < JIT_COUNT(types); i++) {
		put(CODE + i, 8, address_of(TYPES + i), 8);
		put(TYPES + i, 24, address_of(TYPES + i) + 32, 8);
		memcpy(image->data + (size_t)(TYPES + i) * OBJECT_SIZE + 32, types[i], strlen(types[i]));
	}
}

void fuzz_python_image(struct jit_buf *out, unsigned int minor)
{
	static struct jit_remote memory = { .fetch = fetch };
	struct jit_interpreter interpreter = {
		.serial = 1, .symbols = { FUZZ_PYTHON_BASE, FUZZ_PYTHON_BASE + FUZZ_PYTHON_VERSION_AT },
	};
	struct jit_snapshot snapshot = { 0 };
	void *cache = NULL;

	image = out;
	jit_buf__zeros(out, 2UL * JIT_REMOTE_PAGE);
	memcpy(out->data, "xdebugpy", 8);
	put(0, FUZZ_PYTHON_VERSION_AT, 0x030000f0 | minor << 16, 8);
	/* A table of offsets that gives each field of a structure a place of its own. */
	for (size_t at = 40; minor >= 13 && at < TABLE_SIZE; at += 8)
		put(0, at, at == 40 ? TABLE_SIZE : 96 + at % 136, 8);
	jit_remote__begin(&memory, minor);
	EXPECT(!jit_python__examine(&interpreter, &memory));
	put_objects(interpreter.layout);

	/* A seed that could not be read would lead the fuzzer nowhere. */
	jit_remote__begin(&memory, minor);
	EXPECT(!jit_python__read(&cache, &interpreter, &memory, FUZZ_PYTHON_TID, &snapshot));
	if (EXPECT_EQ(snapshot.frames.count, 3)) {
		EXPECT_EQ(snapshot.frames.at[0].line, 11);
		EXPECT_EQ(snapshot.frames.at[1].line, 13);
		EXPECT_EQ(snapshot.frames.at[2].line, 0);
	}
	jit_python__free_cache(cache);
	jit_array__free(&snapshot.frames);
	jit_intern__free(&snapshot.functions);
	jit_remote__free(&memory);
	out->size = (size_t)END * OBJECT_SIZE;
}
