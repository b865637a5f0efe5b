/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a dump's records, and flags what breaks the specification or would mislead a reader. */
#ifndef JIT_COMMANDS_DUMP_CHECKS_H
#define JIT_COMMANDS_DUMP_CHECKS_H

#include "../../logs/dump.h"
#include "tables.h"

struct jit_checked_code {
	uint64_t addr, size;
	bool unloaded;
};

/* Set the first two fields and zero the rest. */
struct jit_checker {
	struct jit_listing *out;
	/* As inject reads it. That decides which code a table is for, and what its addresses mean. */
	const struct jit_dump *dump;

	JIT_ARRAY(struct jit_checked_code) code;
	struct jit_table code_by_index, code_by_addr;
	struct jit_table code_by_table;		/* by the table's offset */
	uint64_t last_time;
	uint64_t unwinding_at, tier_at, close_at;	/* offsets of such records, or 0 */
	uint64_t tier_addr;
	bool has_interpreter, told_of_bias;
};

/* Checks the header. These two return 0 or -ENOMEM. */
int jit_checker__begin(struct jit_checker *checker);
/* Checks the dump's next record. */
int jit_checker__record(struct jit_checker *checker, const struct jit_wire_record *record);
/* Flags the records that are left without a load. */
void jit_checker__end(struct jit_checker *checker);
void jit_checker__free(struct jit_checker *checker);

#endif /* JIT_COMMANDS_DUMP_CHECKS_H */
