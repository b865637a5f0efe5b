/* SPDX-License-Identifier: GPL-2.0 */
/* What this user may record, so that we ask the kernel for no more. */
#ifndef JIT_COMMANDS_RECORD_RIGHTS_H
#define JIT_COMMANDS_RECORD_RIGHTS_H

#include "../../base/diag.h"

/* Whether perf may take samples in the kernel. */
bool jit_rights__see_kernel(void);
/* Whether perf may have a buffer of @size bytes for each CPU. */
bool jit_rights__lock_buffers(size_t size);
/* After perf has failed: if the machine lets no user record, says what to set. */
void jit_rights__explain(struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_RIGHTS_H */
