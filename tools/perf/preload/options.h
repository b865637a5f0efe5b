/* SPDX-License-Identifier: GPL-2.0 */
/* Searches the options that a runtime was given. record and the library it preloads share this. */
#ifndef JIT_PRELOAD_OPTIONS_H
#define JIT_PRELOAD_OPTIONS_H

#include <stdbool.h>

#include "rules.h"

#define JIT_MAX_OPTION 256

/*
 * Whether the user has given an option that matches the JIT_RULE_OPTIONS of @rule: on the command
 * line @argv, in a file that is named there as @FILE, or in the rule's variables. Copies the start
 * of that option to @found.
 */
bool jit_rule__find_option(const char *const rule[JIT_RULE_FIELDS], char *const *argv,
			   char found[JIT_MAX_OPTION]);

#endif /* JIT_PRELOAD_OPTIONS_H */
