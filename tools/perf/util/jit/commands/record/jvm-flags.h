/* SPDX-License-Identifier: GPL-2.0 */
/* What can be learnt about a running JVM without talking to it. */
#ifndef JIT_COMMANDS_RECORD_JVM_FLAGS_H
#define JIT_COMMANDS_RECORD_JVM_FLAGS_H

#include "running.h"

/* Why SIGQUIT would not make it listen for requests, and what to do; or NULL if it would. */
const char *jit_jvm__objection(const struct jit_running *jvm);

/* Whether its options turn on -XX:+PreserveFramePointer. */
bool jit_jvm__keeps_frame_pointers(const struct jit_running *jvm);

#endif /* JIT_COMMANDS_RECORD_JVM_FLAGS_H */
