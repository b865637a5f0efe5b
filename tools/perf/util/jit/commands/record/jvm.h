/* SPDX-License-Identifier: GPL-2.0 */
/*
 * HotSpot's attach protocol. We speak it ourselves because jcmd comes only with a JDK, and the
 * machine that hosts a container often has none. A wait ends with -EINTR if we are told to stop.
 */
#ifndef JIT_COMMANDS_JVM_H
#define JIT_COMMANDS_JVM_H

#include "peer.h"

/* A request is a command and three arguments, which may be empty. */
#define JIT_JVM_WORDS 4

/* Has the JVM listen for requests. Close @jvm in any case. */
int jit_jvm__open(struct jit_peer *jvm, const struct jit_running *target,
		  struct jit_diag *diag);
/* Whether it takes requests, without being woken. */
bool jit_jvm__is_listening(const struct jit_peer *jvm);

/* Fills @reply with the JVM's text, less the last newline, as a C string. */
int jit_jvm__ask(const struct jit_peer *jvm, const char *const request[JIT_JVM_WORDS],
		 struct jit_buf *reply, struct jit_diag *diag);

#endif /* JIT_COMMANDS_JVM_H */
