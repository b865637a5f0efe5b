/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_DUMP_H
#define JIT_COMMANDS_DUMP_H

int jit_cmd__dump(int argc, char **argv);

#endif /* JIT_COMMANDS_DUMP_H */
