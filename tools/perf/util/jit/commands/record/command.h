/* SPDX-License-Identifier: GPL-2.0 */
/* What can be told about a command before it runs. */
#ifndef JIT_COMMANDS_RECORD_COMMAND_H
#define JIT_COMMANDS_RECORD_COMMAND_H

#include <limits.h>

#include "../../base/runtime.h"

/* Finds the program as execvp() would. Returns 0, -ENOENT or -EACCES. */
int jit_command__find(const char *name, char path[PATH_MAX]);

/*
 * The runtime that @command, whose program is at @path, is likely to start; or NULL. A wrapper is
 * taken to start the first runtime that it mentions, or else that a script which it names does.
 */
const struct jit_runtime *jit_command__runtime(char *const *command, const char *path);

/* Whether the program at @path is for a machine with another size of address than ours. */
bool jit_command__has_other_class(const char *path);

#endif /* JIT_COMMANDS_RECORD_COMMAND_H */
