/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a dump's records, and flags what breaks the specification or would mislead a reader. */
#ifndef JIT_COMMANDS_DUMP_CHECKS_H
#define JIT_COMMANDS_DUMP_CHECKS_H

#include "../../base/array.h"
#include "../../base/table.h"
#include "tables.h"

struct jit_checked_code {
	uint64_t addr, size;
	bool unloaded;
};

struct jit_checked_table {
	uint64_t offset, addr;
	struct jit_extent extent;
	uint32_t loads_before;
	bool is_lines, has_load;
};

/* Set the first two fields and zero the rest. */
struct jit_checker {
	struct jit_listing *out;
	const struct jit_wire_header *header;

	JIT_ARRAY(struct jit_checked_code) code;
	struct jit_table code_by_index, code_by_addr;
	JIT_ARRAY(struct jit_checked_table) tables;
	struct jit_table lines_by_addr, inlines_by_addr;
	uint64_t last_time;
	uint64_t unwinding_at, close_at;	/* offsets of such records, or 0 */
	bool told_of_bias;
};

void jit_checker__header(struct jit_checker *checker);
/* Returns 0 or -ENOMEM. */
int jit_checker__record(struct jit_checker *checker, const struct jit_wire_record *record);
/* Flags the tables that are left without a load. */
void jit_checker__end(struct jit_checker *checker);
void jit_checker__free(struct jit_checker *checker);

#endif /* JIT_COMMANDS_DUMP_CHECKS_H */
