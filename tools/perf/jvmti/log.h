/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The agent's dump. Any thread may call, and nothing here calls the JVM.
 *
 * The first failure to write is reported once. From then on the dump takes only records that end
 * something, so that no name outlives what it names.
 */
#ifndef JIT_JVMTI_LOG_H
#define JIT_JVMTI_LOG_H

#include "../libjitdump/private.h"
#include "options.h"

/* Prints a line for the user, on the JVM's standard error. */
void jit_log__warn(const char *format, ...) JIT_PRINTF(1, 2);

/* Opens a dump, or says why it cannot. Returns 0 or a negative errno. */
int jit_log__open(const struct jit_agent_options *options);
/* Ends the interpreted methods, and takes no more records but unloads. */
void jit_log__stop(void);
/* Closes the dump, if one is open. */
void jit_log__close(void);

/* Whether a dump is open and has not failed. */
bool jit_log__is_open(void);
/* Whether the open dump has no name in any folder, so that nobody can read it. */
bool jit_log__is_deleted(void);
/* Gives the dump another name, in @directory. Does nothing if the file system will not. */
void jit_log__link(const char *directory);

/* Gives up, and tells the user of @err. */
void jit_log__fail(int err);

/* Times on the dump's clock: now, and when it was opened. */
uint64_t jit_log__now(void);
uint64_t jit_log__opened_at(void);

/* These three append to the dump, and report their own failure. A failed @body is -ENOMEM. */
void jit_log__load(const struct jitdump_code *code);
void jit_log__unload(uint64_t address, uint64_t time);
void jit_log__record(uint32_t id, uint64_t time, const struct jit_buf *body);

/* Says that the interpreted methods logged so far can no longer be trusted. */
void jit_log__end_methods(void);

#endif /* JIT_JVMTI_LOG_H */
