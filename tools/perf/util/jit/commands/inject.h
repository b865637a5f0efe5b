/* SPDX-License-Identifier: GPL-2.0 */
/* The inject command, which `perf-jit inject` and `perf inject --jit` share. */
#ifndef JIT_COMMANDS_INJECT_H
#define JIT_COMMANDS_INJECT_H

/* `perf-jit inject`. Returns the exit status: 0 done, 1 failed, 2 bad usage. */
int jit_cmd__inject(int argc, char **argv);

/*
 * The same inside the program @perf, which has accepted the command line: options that we don't
 * know are its own, so they go to the second pass.
 */
int jit_cmd__inject_in_perf(int argc, char **argv, const char *perf);

#endif /* JIT_COMMANDS_INJECT_H */
