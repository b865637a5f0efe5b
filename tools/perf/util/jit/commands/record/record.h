/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_RECORD_H
#define JIT_COMMANDS_RECORD_H

int jit_cmd__record(int argc, char **argv);

#endif /* JIT_COMMANDS_RECORD_H */
