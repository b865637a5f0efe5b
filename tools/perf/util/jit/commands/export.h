/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_EXPORT_H
#define JIT_COMMANDS_EXPORT_H

#include <stdbool.h>

int jit_cmd__export(int argc, char **argv);
/* Whether the ending of @path is that of a format which export writes. */
bool jit_export__has_ending(const char *path);

#endif /* JIT_COMMANDS_EXPORT_H */
