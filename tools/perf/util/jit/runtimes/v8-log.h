/* SPDX-License-Identifier: GPL-2.0 */
/*
 * V8's own log, as --log-code, --log-source-position and --log-source-code make it. It has what
 * V8's dump lacks: which functions were inlined where, and the text of each script.
 *
 * A line is a list of fields with commas between them. Four kinds matter:
 *
 *   code-creation,TAG,KIND,TIME,ADDRESS,SIZE,NAME SCRIPT:LINE:COLUMN,FUNCTION,TIER
 *   script-source,NUMBER,NAME,TEXT
 *   code-source-info,ADDRESS,SCRIPT'S NUMBER,START,END,ROWS,CALLS,INLINED FUNCTIONS
 *   sfi-move,FROM,TO
 *
 * A function is known by the address of its SharedFunctionInfo, which the collector moves. A
 * code-source-info is about the code-creation before it. Offsets in a script count UTF-16 units.
 *
 * The texts here point into the log, and still have its escapes.
 */
#ifndef JIT_RUNTIMES_V8_LOG_H
#define JIT_RUNTIMES_V8_LOG_H

#include "../base/array.h"
#include "../base/buf.h"
#include "../base/table.h"

/* The most functions, or compilations, in the logs of one process. */
#define JIT_V8_MAX_ENTRIES (1 << 26)

struct jit_v8_script {
	struct jit_str name, text;
	uint32_t number;	/* V8's */
};

struct jit_v8_function {
	struct jit_str name;	/* with its script and position */
	uint32_t script;	/* an index into the log's, or JIT_NONE */
	uint32_t start, end;	/* in that script */
	bool has_code;		/* in the dump; only a catalog notes that */
	uint64_t address;	/* the latest of its SharedFunctionInfo */
};

struct jit_v8_compilation {
	uint64_t addr;
	uint32_t size, function;
	struct jit_str rows, calls;
	uint32_t first_inlined, nr_inlined;	/* its part of the log's @inlined */
	uint64_t load;		/* once it is matched with some code, jit_dump__offset_of() that */
};

/* All zeros is an empty one. */
struct jit_v8_log {
	JIT_ARRAY(struct jit_v8_script) scripts;
	JIT_ARRAY(struct jit_v8_function) functions;
	JIT_ARRAY(struct jit_v8_compilation) compilations;
	JIT_ARRAY(uint32_t) inlined;	/* functions; JIT_NONE for one that the log has not named */
	bool has_gaps;			/* the lines of replaced code were taken out of it */
};

/* Reads a log piece by piece. Set @log; the rest starts as zeros. */
struct jit_v8_log_reader {
	struct jit_v8_log *log;
	struct jit_table functions;	/* by the address of their SharedFunctionInfo */
	struct jit_table scripts;	/* by V8's number */
	/* The last code-creation, until its code-source-info comes. */
	struct jit_v8_compilation latest;
	uint64_t latest_function;
};

/* Takes the whole lines off @text. Returns as jit_v8_log__read() does. */
int jit_v8_log_reader__read(struct jit_v8_log_reader *reader, struct jit_str *text);
/* Leaves one that starts anew. */
void jit_v8_log_reader__free(struct jit_v8_log_reader *reader);

/*
 * Adds what the @text of one isolate's log says. Lines that make no sense are passed over, and so is
 * a last line that has no end. Returns 0, -ENOMEM, or -E2BIG if it stopped at the limit.
 */
int jit_v8_log__read(struct jit_v8_log *log, struct jit_str text);
void jit_v8_log__free(struct jit_v8_log *log);

/* From @offset in the code, this is the place in the script of the function that is running. */
struct jit_v8_row {
	uint32_t offset, position;
	uint32_t call;		/* the inlined call that it is in, or JIT_NONE */
};

/* The function number @callee of the compilation's was inlined at @position, inside @caller. */
struct jit_v8_call {
	uint32_t callee, position;
	uint32_t caller;	/* an earlier call, or JIT_NONE */
};

/* These take the next item off a compilation's list. They return false if none is there. */
bool jit_v8_log__next_row(struct jit_str *rows, struct jit_v8_row *row);
bool jit_v8_log__next_call(struct jit_str *calls, struct jit_v8_call *call);

/*
 * Appends @text without its escapes, as UTF-8. V8 escapes the characters of a script and of its
 * name, but the bytes of a function's name, which @is_utf8 already.
 */
void jit_v8_log__unescape(struct jit_str text, bool is_utf8, struct jit_buf *out);

#endif /* JIT_RUNTIMES_V8_LOG_H */
