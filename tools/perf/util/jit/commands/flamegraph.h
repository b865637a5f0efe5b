/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_FLAMEGRAPH_H
#define JIT_COMMANDS_FLAMEGRAPH_H

int jit_cmd__flamegraph(int argc, char **argv);

#endif /* JIT_COMMANDS_FLAMEGRAPH_H */
