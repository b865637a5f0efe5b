/* SPDX-License-Identifier: GPL-2.0 */
/* The command and its descendants, as the finished recording shows them. */
#ifndef JIT_COMMANDS_RECORD_FAMILY_H
#define JIT_COMMANDS_RECORD_FAMILY_H

#include <sys/types.h>

#include "../../recording/sideband.h"

struct jit_family {
	struct jit_sideband sideband;	/* which may hold other processes too */
	JIT_ARRAY(const struct jit_process *) members;
};

/* Returns 0 or a negative errno, and reports nothing. Free @family in any case. */
int jit_family__read(struct jit_family *family, const char *recording, pid_t command);
void jit_family__free(struct jit_family *family);

/* Whether @mapping announces a dump. */
bool jit_mapping__is_dump(const struct jit_mapping *mapping);

#endif /* JIT_COMMANDS_RECORD_FAMILY_H */
