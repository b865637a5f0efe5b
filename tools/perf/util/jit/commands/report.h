/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_REPORT_H
#define JIT_COMMANDS_REPORT_H

int jit_cmd__report(int argc, char **argv);

#endif /* JIT_COMMANDS_REPORT_H */
