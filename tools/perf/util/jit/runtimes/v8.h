/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks of node's row that know V8, its engine. base/runtime.h has their contracts. */
#ifndef JIT_RUNTIMES_V8_H
#define JIT_RUNTIMES_V8_H

#include "../logs/dump.h"

/* What makes V8 write the log that v8-log.h describes. */
#define JIT_V8_LOG_OPTIONS "--log-code --log-source-position --log-source-code"

/* V8 names a function's code "TAG:TIERfunction script:line:column", as in "JS:*f a.js:1:2". */
struct jit_v8_name {
	struct jit_str function;	/* all that follows the tier */
	struct jit_str own;		/* the part of that before its script */
	struct jit_str script;		/* or empty */
	uint32_t line, column;		/* or 0 */
	size_t position_size;		/* the bytes that those two take */
	enum jit_tier tier;
};

/* Takes any name apart. Returns whether it has one of V8's tags for functions. */
bool jit_v8_name__parse(struct jit_v8_name *name, struct jit_str text);

bool jit_v8__parse_name(struct jit_str text, struct jit_name *name);
bool jit_v8__wrote(const struct jit_dump *dump);
int jit_v8__decode_lines(struct jit_dump *dump, const struct jit_code *code,
			 struct jit_wire_record *record, struct jit_tables *tables);
int jit_v8__read_sources(struct jit_finder *finder);
int jit_v8__place_builtins(struct jit_process *process);

#endif /* JIT_RUNTIMES_V8_H */
