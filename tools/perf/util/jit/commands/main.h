/* SPDX-License-Identifier: GPL-2.0 */
/* The table of the commands of `perf jit`. */
#ifndef JIT_COMMANDS_MAIN_H
#define JIT_COMMANDS_MAIN_H

/* Runs the command that @argv[1] names. Returns the exit status: 2 for bad usage. */
int jit_main(int argc, char **argv);

#endif /* JIT_COMMANDS_MAIN_H */
