/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_ARCHIVE_H
#define JIT_COMMANDS_ARCHIVE_H

int jit_cmd__archive(int argc, char **argv);

#endif /* JIT_COMMANDS_ARCHIVE_H */
