/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of the JavaScript behind a process's dump and map: from V8's log if there is one,
 * else from the scripts' files. v8-join.c matches the log with the dump, v8-sources.c gives the
 * code the user's names, and v8-tables.c its lines and inlined calls.
 */
#ifndef JIT_RUNTIMES_V8_SOURCES_H
#define JIT_RUNTIMES_V8_SOURCES_H

#include "../analysis/finder.h"
#include "v8-log.h"
#include "v8.h"

/* A function of the log. */
struct jit_v8_known {
	struct jit_str logged;		/* the name that V8 gave some code of it, in the dump if possible */
	struct jit_str function;	/* "NAME FILE:LINE:COLUMN" as the user knows it; empty if V8 is right */
	struct jit_str inlined;		/* its name as an inlined call, once that is needed */
};

struct jit_v8_sources {
	struct jit_supplement supplement;
	struct jit_dump *dump;		/* NULL if the process has only a map */
	struct jit_texts *texts;

	JIT_ARRAY(struct jit_file *) files;
	JIT_ARRAY(struct jit_v8_catalog *) catalogs;	/* of those, if the dump has one */
	struct jit_v8_log log;
	struct jit_v8_known *known;	/* for each of the log's functions */
	/* For each of the dump's codes. */
	uint32_t *compilations;		/* the log's, or JIT_NONE */
	struct jit_str *logged_names;

	/* A script that was loaded many times is here once. */
	JIT_ARRAY(struct jit_js_script *) scripts;
	uint32_t *script_of;		/* for each of the log's scripts */
	struct jit_str latest_file;	/* the name of the last of them that is a file's */
	struct jit_intern script_names;
	JIT_ARRAY(uint32_t) by_name;	/* for each of those: a script; JIT_NONE if it is not one */
};

/* These return 0 or -ENOMEM. */

/* Reads the logs that belong to @sources->dump. */
int jit_v8_sources__read_logs(struct jit_v8_sources *sources, struct jit_finder *finder);
/* Adds what an interval needs of one, by way of its catalog. May also return -E2BIG. */
int jit_v8_sources__consult(struct jit_v8_sources *sources, const struct jit_file *file,
			    const struct jit_process *process);
/* Fills @compilations, @known and @logged_names. */
int jit_v8_sources__join(struct jit_v8_sources *sources);
/* Finds out about the scripts that ran on @host, and renames the dump's code and that of any @map. */
int jit_v8_sources__rename(struct jit_v8_sources *sources, const struct jit_js_host *host,
			   struct jit_map *map);
/* Gives the one @script that has the @name, or NULL. */
int jit_v8_sources__script(struct jit_v8_sources *sources, struct jit_str name,
			   struct jit_js_script **script);
/* Traces the rows that came from the dump's own table back through their scripts. */
int jit_v8_sources__trace_rows(struct jit_v8_sources *sources, struct jit_tables *tables);

/* After the join, tells the catalogs what has matched. */
void jit_v8_sources__remember(const struct jit_v8_sources *sources);

static inline bool jit_v8_script__is_file(struct jit_str name)
{
	return jit_str__starts(name, "/") || jit_str__starts(name, "file:");
}

/* An empty set for @dump, which then owns it if it is not NULL; or NULL. */
struct jit_v8_sources *jit_v8_sources__new(struct jit_dump *dump, struct jit_texts *texts);
/* The @decode of the supplement. */
int jit_v8_sources__decode(struct jit_supplement *supplement, const struct jit_code *code,
			   struct jit_tables *tables);

/* The script of one of the log's functions, or NULL. */
static inline struct jit_js_script *jit_v8_sources__script_of(const struct jit_v8_sources *sources,
							      uint32_t function)
{
	uint32_t script = sources->log.functions.at[function].script;

	return script == JIT_NONE ? NULL : sources->scripts.at[sources->script_of[script]];
}

#endif /* JIT_RUNTIMES_V8_SOURCES_H */
