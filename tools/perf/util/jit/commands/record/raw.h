/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording as perf writes it. It may hold copies of the program's stacks, and another record
 * may have the same output. So it has no name: the command does not see it, nobody else can open
 * it, and nothing can leave it behind. It is on the output's disk, which the user chose for it.
 */
#ifndef JIT_COMMANDS_RECORD_RAW_H
#define JIT_COMMANDS_RECORD_RAW_H

#include "../../base/draft.h"
#include "../folder.h"

struct jit_raw {
	const char *output;
	char beside[PATH_MAX];		/* the folder of the output */
	char path[PATH_MAX];		/* what perf and inject open */
	struct jit_draft draft;
	struct jit_folder folder;	/* holds it instead, if perf is to write a folder */

	int control[2];			/* a pipe for orders to perf */
	char control_option[PATH_MAX];	/* has perf read that pipe */
	uint64_t size;			/* at the last look */
	bool is_cut;			/* perf was told to take no more samples */
};

/* Fails now if @output can't be written later. Free @raw in any case. */
int jit_raw__create(struct jit_raw *raw, const char *output, bool as_folder, struct jit_diag *diag);

/* How much perf has written. Of a folder, it only tells whether there is one. */
uint64_t jit_raw__size(const struct jit_raw *raw);

/* The room that is left on its disk; UINT64_MAX if that does not say. */
uint64_t jit_raw__free_bytes(const struct jit_raw *raw);

/* Sends perf an @order, which is a line as for its --control. Returns whether that was done. */
bool jit_raw__order(struct jit_raw *raw, const char *order);
/* Whether perf has taken all orders. */
bool jit_raw__has_obeyed(const struct jit_raw *raw);

/*
 * Has perf stop sampling once the recording has taken two fifths of the free disk, so that there is
 * room for the output and for the program's own files. The command runs on.
 */
void jit_raw__guard_disk(struct jit_raw *raw, struct jit_diag *diag);

/* Makes it the output as it is. Returns 0, or a negative errno with errno set. */
int jit_raw__keep(struct jit_raw *raw);

/* Takes all zeros too. */
void jit_raw__free(struct jit_raw *raw);

#endif /* JIT_COMMANDS_RECORD_RAW_H */
