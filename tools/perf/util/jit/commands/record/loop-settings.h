/* SPDX-License-Identifier: GPL-2.0 */
/* The options of record --loop. */
#ifndef JIT_COMMANDS_RECORD_LOOP_SETTINGS_H
#define JIT_COMMANDS_RECORD_LOOP_SETTINGS_H

#include "../args.h"

#define JIT_LOOP_RATE "49"

/* Times are in nanoseconds. */
struct jit_loop_settings {
	uint64_t interval;		/* 0 without --loop */
	uint64_t keep_time, keep_bytes;	/* 0 for no limit */
	const char *exec;		/* or NULL */
	struct jit_words labels;	/* KEY=VALUE each */
};

/* These return JIT_GO_ON or an exit status. */
int jit_loop_settings__set_interval(struct jit_loop_settings *settings, const char *text,
				    struct jit_diag *diag);
int jit_loop_settings__set_keep(struct jit_loop_settings *settings, const char *text,
				struct jit_diag *diag);
int jit_loop_settings__add_label(struct jit_loop_settings *settings, const char *text,
				 struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LOOP_SETTINGS_H */
