/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of runtimes. All that we know about one runtime is in its row, in runtimes/, and the
 * rest of the code asks the row. Any hook, list or text of a row may be NULL.
 */
#ifndef JIT_BASE_RUNTIME_H
#define JIT_BASE_RUNTIME_H

#include "diag.h"

struct jit_annex;
struct jit_cie;
struct jit_code;
struct jit_dump;
struct jit_finder;
struct jit_frame_reader;
struct jit_interpreter_frame;
struct jit_process;
struct jit_roles;
struct jit_running_method;
struct jit_tables;
struct jit_wire_record;

/* How far a runtime has optimised some code. */
enum jit_tier {
	JIT_TIER_UNKNOWN,
	JIT_TIER_INTERPRETED,
	JIT_TIER_BASELINE,
	JIT_TIER_MIDDLE,
	JIT_TIER_OPTIMIZED,
	JIT_TIERS,
};

/* What it takes, besides an equal name, for two compilations to be of one function. */
enum jit_identity {
	JIT_IDENTITY_NAME,	/* nothing more */
	JIT_IDENTITY_SOURCE,	/* they begin at the same source line */
	JIT_IDENTITY_MEMORY,	/* they are in the same mapping */
	JIT_IDENTITY_CODE,	/* nothing can show it, so each compilation stands alone */
};

/* A name from a runtime's log, taken apart. The texts point into that name. */
struct jit_name {
	struct jit_str function;	/* without tier or serial number */
	bool is_anonymous;		/* @function is only a position, or empty */
	enum jit_tier tier;
	enum jit_identity identity;
	/* For the function's symbol in perf, which should survive an edit of its source. */
	const char *tag;		/* what the runtime puts before each function; or NULL */
	size_t position_size;		/* of the end of @function that only tells its line */
};

/* What `perf jit record` has prepared for the runtimes that it switches on. */
struct jit_switches {
	const char *agent;		/* the Java agent, or NULL if there is none */
	const char *dumps;		/* where logs go, of the runtimes that let us say */
	const char *lease;		/* a FIFO that has a writer while the recording lasts */
	const char *settings;		/* a folder that only we can write to */
	bool frame_pointers;		/* stacks will be walked by frame pointer */
	bool moves_logs;		/* the other runtimes' logs will be moved to @dumps too */
};

/* A file that a runtime's switch makes it create, in a place that no setting changes. */
struct jit_log_file {
	const char *path;		/* as it spells it: an fnmatch() pattern, with PID in it */
	/* Patterns, between spaces, for options that create it too. */
	const char *asked_by;
	/* Options for V8 that make it say more there. It gets them only if the file is ours alone. */
	const char *v8_options;
};

/* A switch that the preloaded library sets in each process, if that build has the @option. */
struct jit_inner_switch {
	const char *option;
	/* Exported functions, between spaces, that take an option and return whether they know it. */
	const char *parsers;
	const char *banner;	/* the start of a line that it then prints, which is dropped */
	/* Or NAME=VALUE, for a program that has a symbol @version with this start, and @option's text. */
	const char *setting, *version;
};

struct jit_runtime {
	const char *name;		/* on our command line */
	const char *title;		/* in messages */
	const char *const *files;	/* its programs and libraries; a version may follow each */
	/* Libraries with which it runs inside another program, which it does not take over. */
	const char *const *guest_files;

	/* Switching its log on. */
	const char *const *wrappers;	/* fnmatch() patterns for other file names that start it */
	const char *user_switch;	/* what a user adds to do so */
	const char *without_switch;	/* or why there is nothing to add */
	/*
	 * Changes our environment, which the command inherits. What the user has set wins. The log
	 * counts as ours if this has set @variable, or put something at its front.
	 */
	int (*switch_on)(const struct jit_switches *switches, struct jit_diag *diag);
	const char *variable;
	const struct jit_inner_switch *inner_switch;	/* that @variable stands for */
	bool has_subcommands;		/* its options follow a word such as "run" */
	/*
	 * Words to put after the program's name, if @command would not heed the variable; or NULL.
	 */
	const char *const *(*more_arguments)(char *const *command);
	const char *our_argument;	/* a word that the switch adds to its command line */
	const char *other_variables;	/* those that hold more of its options, between spaces */
	const char *conflicts;		/* patterns for options with which the switch breaks it */
	const struct jit_log_file *logs;	/* ends with one that has no path */
	/* They are in /tmp, and a preloaded library can't move them. */
	bool creates_logs_unseen;
	const char *symbol;		/* one that it exports, whatever its program is called */

	/* Recording it when it is already running. */
	const char *agent_host;		/* the library of a process that can be given our agent */
	bool has_diagnostics_port;	/* .NET's, through which its log can be switched on */
	const char *unnamed_if_late;	/* what a log that began late leaves out */
	/* It buffers its dump, so this is what to start it with instead of @user_switch. */
	const char *unbuffered_switch;

	/* Recording its stacks. */
	const struct jit_frame_reader *frame_reader;	/* takes the place of its switch, if it can */
	/* Frame pointers lead astray in it, as it is usually built. */
	bool needs_dwarf;
	/* Whether this build is otherwise. */
	bool (*has_frame_pointers)(const char *program);
	/* --jit-stacks names its interpreted frames from stack copies. */
	bool resolves_from_copies;

	/* Its names. */
	/* If @text has this runtime's syntax, refines @name, which starts as all of @text. */
	bool (*parse_name)(struct jit_str text, struct jit_name *name);
	const char *const *interpreter;	/* fnmatch() patterns for its interpreter's code */
	const char *const *stubs;	/* the same for glue that is no compiled function */
	bool logs_blocks;		/* those also match the pieces of its functions */
	const char *const *tiers[JIT_TIERS];	/* what its dumps call its compilers */
	/* If @function is its own, appends it as its programmers write it, and returns true. */
	bool (*write_plain_name)(struct jit_str function, struct jit_buf *out);
	const struct jit_roles *roles;	/* what tells its own code from the program's */

	/* Its dumps, where they depart from the specification. */
	bool (*wrote)(const struct jit_dump *dump);
	uint64_t line_bias;		/* it adds this to each address in a line table */
	bool tables_come_first;		/* a table is never for the load before it */
	uint64_t first_load_delay;	/* the most nanoseconds from its marker to its first load */
	/* Decodes a line table into @tables, which has room. Returns 0, -EINVAL or -ENOMEM. */
	int (*decode_lines)(struct jit_dump *dump, const struct jit_code *code,
			    struct jit_wire_record *record, struct jit_tables *tables);
	/*
	 * Reads whatever else tells of the source of the finder's process, whose dump or map has been
	 * found. It may rename their code, and give the dump a supplement. Returns 0 or -ENOMEM.
	 */
	int (*read_sources)(struct jit_finder *finder);
	/* Appends the folder where it keeps what it compiled the file PATH to, as PATH.js. */
	void (*find_emitted)(struct jit_buf *folder);

	/* Its stacks. */
	/* Places the code that it copies without logging the copy. Returns 0 or -ENOMEM. */
	int (*place_copies)(struct jit_process *process);
	/*
	 * Appends the CFA program of @code to @out, and gives its @cie. Returns 0, -ENOMEM, -E2BIG
	 * for code that it would not make, or -ENOTSUP if the processor's usual rules apply.
	 */
	int (*write_rules)(const struct jit_code *code, const struct jit_tables *tables,
			   struct jit_cie *cie, struct jit_buf *out);
	/* Finds what a frame of its interpreter is @running. Returns false unless that is sure. */
	bool (*find_method)(const struct jit_annex *annex,
			    const struct jit_interpreter_frame *frame,
			    struct jit_running_method *running);
	bool has_own_stacks;		/* a whole stack may begin in its JIT code */
	/* Its samples are in C code, under the frames that it logs. */
	bool logs_only_callers;

	/* Advice: what to do if its code has no lines, or its stacks break off. */
	const char *for_lines, *for_stacks;
	bool has_only_map;		/* its switch gives no dump, so @for_lines applies to maps */
	const char *for_interpreter;	/* how to get the functions that it interprets named */
	/* Why it usually logs no function although it was told to. */
	const char *for_empty_log;
};

/* The rows, and then NULL. There are fewer than 32, so that a set of them fits a word. */
extern const struct jit_runtime *const jit_runtimes[];

/* These return NULL if no runtime fits. */
const struct jit_runtime *jit_runtime__by_name(struct jit_str name);
/* By the file name of a program or library, such as python3.13 or libjvm.so. */
const struct jit_runtime *jit_runtime__by_file(struct jit_str path);
const struct jit_runtime *jit_runtime__by_guest_file(struct jit_str path);
const struct jit_runtime *jit_runtime__by_dump(const struct jit_dump *dump);

/* The tier that a dump calls @name: "baseline", "middle", "optimized", or a row's own word. */
enum jit_tier jit_tier__by_name(struct jit_str name);

/* The bit that stands for @runtime in a set; 0 for NULL. */
unsigned int jit_runtime__bit(const struct jit_runtime *runtime);

/*
 * These go by syntax alone and ask every row, because a runtime may be embedded in a program
 * of any name.
 */
struct jit_name jit_name__parse(struct jit_str text);
/* Appends the function of @name, as our views spell it. */
void jit_name__write(const struct jit_name *name, struct jit_buf *out);
/* Whether @text names part of an interpreter, or stands for a function that one runs. */
bool jit_name__is_interpreter(struct jit_str text);
bool jit_name__is_stub(struct jit_str text);
/* Whether @text is like "g [or f]": see model/doubts.h. Such a name is not taken apart. */
bool jit_name__is_in_doubt(struct jit_str text);

#endif /* JIT_BASE_RUNTIME_H */
