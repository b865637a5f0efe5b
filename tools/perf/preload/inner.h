/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Switches that are set from inside a process. Some builds of Ruby and Bun refuse to start with an
 * option that others need, so nothing that all processes inherit can carry that option.
 */
#ifndef JIT_PRELOAD_INNER_H
#define JIT_PRELOAD_INNER_H

#include <stdbool.h>
#include <stddef.h>

#include "rules.h"

/* Whether the user has set the variable of the rule's JIT_RULE_SETTING. */
bool jit_inner__is_asked_for(const char *const rule[JIT_RULE_FIELDS]);

/* Switches the rule's log on, if this process is of its runtime and the build has the option. */
void jit_inner__switch_on(const char *const rule[JIT_RULE_FIELDS]);

/* Whether @data is the line with which the runtime announces a log that we have switched on. */
bool jit_inner__is_banner(const void *data, size_t size);

#endif /* JIT_PRELOAD_INNER_H */
