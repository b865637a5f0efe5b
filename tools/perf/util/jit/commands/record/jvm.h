/* SPDX-License-Identifier: GPL-2.0 */
/*
 * HotSpot's attach protocol. We speak it ourselves because jcmd comes only with a JDK, and the
 * machine that hosts a container often has none.
 */
#ifndef JIT_COMMANDS_JVM_H
#define JIT_COMMANDS_JVM_H

#include "target.h"

/* A request is a command and three arguments, which may be empty. */
#define JIT_JVM_WORDS 4

struct jit_jvm {
	struct jit_record_target target;
	int root, tmp;		/* its / and its /tmp */
	uid_t our_uid;
	gid_t our_gid;
};

/* Has the JVM listen for requests. Close @jvm in any case. */
int jit_jvm__open(struct jit_jvm *jvm, const struct jit_record_target *target,
		  struct jit_diag *diag);
void jit_jvm__close(struct jit_jvm *jvm);
bool jit_jvm__is_listening(const struct jit_jvm *jvm);

/* Fills @reply with the JVM's text, less the last newline, as a C string. */
int jit_jvm__ask(const struct jit_jvm *jvm, const char *const request[JIT_JVM_WORDS],
		 struct jit_buf *reply, struct jit_diag *diag);

/* False also if the JVM can't be asked. */
bool jit_jvm__keeps_frame_pointers(const struct jit_record_target *target);

/*
 * Between these two we have the JVM's user and group. It trusts no others, and nothing that it
 * plants in its /tmp can borrow our rights.
 */
int jit_jvm__act_as_owner(const struct jit_jvm *jvm);
void jit_jvm__act_as_self(const struct jit_jvm *jvm);

#endif /* JIT_COMMANDS_JVM_H */
