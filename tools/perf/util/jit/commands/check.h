/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_CHECK_H
#define JIT_COMMANDS_CHECK_H

int jit_cmd__check(int argc, char **argv);

#endif /* JIT_COMMANDS_CHECK_H */
