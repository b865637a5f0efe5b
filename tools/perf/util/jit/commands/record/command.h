/* SPDX-License-Identifier: GPL-2.0 */
/* What can be told about a command before it runs. */
#ifndef JIT_COMMANDS_RECORD_COMMAND_H
#define JIT_COMMANDS_RECORD_COMMAND_H

#include <limits.h>

#include "runtimes.h"

/* Finds the program as execvp() would. Returns 0, -ENOENT or -EACCES. */
int jit_command__find(const char *name, char path[PATH_MAX]);

/*
 * Whether the stacks of @command, whose program is at @path, need DWARF unwinding. A wrapper is
 * taken to start the first runtime that it mentions.
 */
bool jit_command__needs_dwarf(char *const *command, const char *path);

#endif /* JIT_COMMANDS_RECORD_COMMAND_H */
