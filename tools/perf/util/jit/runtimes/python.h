/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads CPython's frames from outside.
 *
 *   _PyRuntime -> interpreters -> thread states -> frames -> code objects -> name, file, line table
 *
 * One native call of the interpreter's loop runs any number of Python frames. Each such call leaves
 * a mark on the machine's stack: a _PyCFrame in 3.11, and later a shim frame in the chain of frames.
 * The address of that mark places its frames among the native ones.
 */
#ifndef JIT_RUNTIMES_PYTHON_H
#define JIT_RUNTIMES_PYTHON_H

#include "../base/frame-reader.h"

enum { JIT_PY_RUNTIME, JIT_PY_VERSION };

/* The entries of an interpreter's @layout. Most are the offset of a field; 0 if it has none. */
enum jit_python_field {
	JIT_PY_FIRST_INTERPRETER, JIT_PY_NEXT_INTERPRETER,
	JIT_PY_FIRST_THREAD, JIT_PY_NEXT_THREAD, JIT_PY_THREAD_ID,
	JIT_PY_CFRAME, JIT_PY_PREVIOUS_CFRAME,
	JIT_PY_CURRENT_FRAME,	/* of the _PyCFrame if there is one, else of the thread state */
	JIT_PY_PREVIOUS_FRAME, JIT_PY_CODE, JIT_PY_INSTRUCTION, JIT_PY_OWNER, JIT_PY_IS_ENTRY,
	JIT_PY_FILE, JIT_PY_NAME, JIT_PY_LINE_TABLE, JIT_PY_FIRST_LINE, JIT_PY_BYTECODE,
	JIT_PY_CODE_VERSION,
	JIT_PY_ASCII_TEXT, JIT_PY_OTHER_TEXT,
	JIT_PY_FIELDS,
};

/* What tells a code object from one that had its address before. It has no padding. */
struct jit_python_code_key {
	uint64_t name, file, line_table;
	uint32_t first_line, version;
};

struct jit_python_line {
	uint64_t offset;	/* in the bytecode */
	uint32_t line;
};

struct jit_python_code {
	uint64_t address;
	uint32_t serial;
	uint64_t look;		/* the last at which it proved to be still there */
	struct jit_python_code_key key;
	uint32_t function;	/* JIT_NONE for code that CPython itself hides */
	uint32_t first_row, nr_rows;
};

/* The code objects that have been read. All zeros is an empty set. */
struct jit_python_codes {
	JIT_ARRAY(struct jit_python_code) list;
	struct jit_table by_address;
	JIT_ARRAY(struct jit_python_line) rows;
	uint64_t look;			/* a number that the owner raises for each */
	struct jit_buf text, raw;	/* scratch */
	uint64_t types[3];		/* the last that proved to be code, str and bytes */
};

/* One look at an interpreter. */
struct jit_python_look {
	const struct jit_interpreter *interpreter;
	struct jit_remote *memory;
	struct jit_snapshot *snapshot;
};

/* The pointer or number in the @field of the object at @address. */
static inline uint64_t jit_python__get(const struct jit_python_look *look, uint64_t address,
				       enum jit_python_field field)
{
	return jit_remote__u64(look->memory, address + look->interpreter->layout[field]);
}

/* Gives the function and line of @frame, which is at @instruction of @code. Returns as @read does. */
int jit_python_codes__describe(struct jit_python_codes *codes, const struct jit_python_look *look,
			       uint64_t code, uint64_t instruction, struct jit_read_frame *frame);
void jit_python_codes__free(struct jit_python_codes *codes);

/* The hooks of its struct jit_frame_reader. */
const char *jit_python__examine(struct jit_interpreter *interpreter, struct jit_remote *memory);
int jit_python__read(void **cache, const struct jit_interpreter *interpreter,
		     struct jit_remote *memory, uint32_t tid, struct jit_snapshot *snapshot);
void jit_python__free_cache(void *cache);

#endif /* JIT_RUNTIMES_PYTHON_H */
