/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What `perf jit record` tells the library that it preloads. The variable names a private folder,
 * which holds a file of rules. Each rule is JIT_RULE_FIELDS texts, and each text ends with a NUL.
 * A list is a text with spaces between its items.
 */
#ifndef JIT_PRELOAD_RULES_H
#define JIT_PRELOAD_RULES_H

#define JIT_PRELOAD_NAME "libperf-jit-logs.so"
#define JIT_PRELOAD_VARIABLE "PERF_JIT_LOGS"
#define JIT_RULES_FILE "rules"
#define JIT_RULES_MAX_SIZE 32768

/* In the path of a log, this stands for the pid of the process that writes it. */
#define JIT_RULE_PID "PID"

/* The library answers with files in the folder. NAME.wanted: the user asked for the log NAME. */
#define JIT_WANTED_SUFFIX ".wanted"
/* RUNTIME.conflict: it has switched that runtime's log off again, for the option in the file. */
#define JIT_CONFLICT_SUFFIX ".conflict"
/* NAME.made: it has created /tmp/NAME, for a runtime whose calls it does not see. */
#define JIT_MADE_SUFFIX ".made"

enum jit_rule_field {
	JIT_RULE_RUNTIME,
	JIT_RULE_VARIABLE,	/* the variable that switches its log on */
	JIT_RULE_OURS,		/* what record has put in that variable */
	JIT_RULE_VARIABLES,	/* a list of other variables that hold its options */
	JIT_RULE_OUR_ARGUMENT,	/* a word that record's switch adds to its command line */
	JIT_RULE_SUBCOMMANDS,	/* not empty if its options follow a word such as "run" */
	/* The fields of its struct jit_inner_switch. */
	JIT_RULE_OPTION, JIT_RULE_PARSERS, JIT_RULE_BANNER, JIT_RULE_SETTING, JIT_RULE_VERSION,
	JIT_RULE_SYMBOL,	/* one that it exports */
	JIT_RULE_LOG,		/* a pattern for the path of a log; empty in a rule for conflicts */
	JIT_RULE_UNSEEN,	/* not empty if the call that creates that log passes us by */
	/* A list of patterns for the options that ask for the log, or that conflict. */
	JIT_RULE_OPTIONS,
	JIT_RULE_V8_OPTIONS,	/* a list of options for V8, to be set if the log will be moved */
	JIT_RULE_IS_READ,	/* not empty if record may have taken the switch back, to read the frames */
	JIT_RULE_FIELDS,
};

#endif /* JIT_PRELOAD_RULES_H */
