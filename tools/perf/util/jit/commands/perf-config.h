/* SPDX-License-Identifier: GPL-2.0 */
/* The setting of perf-config(1) that matters to us, when no perf has read it for us. */
#ifndef JIT_COMMANDS_PERF_CONFIG_H
#define JIT_COMMANDS_PERF_CONFIG_H

/*
 * perf puts the place of its build-id cache in PERF_BUILDID_DIR for the commands that it runs. If
 * that is unset, this sets it to buildid.dir, if the files that perf would read give one. Returns
 * 0 or -ENOMEM.
 */
int jit_perf_config__export(void);

#endif /* JIT_COMMANDS_PERF_CONFIG_H */
