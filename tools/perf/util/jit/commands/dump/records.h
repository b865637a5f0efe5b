/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the parts of a jitdump file. */
#ifndef JIT_COMMANDS_DUMP_RECORDS_H
#define JIT_COMMANDS_DUMP_RECORDS_H

#include "../../logs/wire.h"
#include "listing.h"

/* These print a line, and in detail one more for each item of a table. */
void jit_listing__header(struct jit_listing *out, const struct jit_wire *wire);
void jit_listing__record(struct jit_listing *out, const struct jit_wire_record *record);

#endif /* JIT_COMMANDS_DUMP_RECORDS_H */
