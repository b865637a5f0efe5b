/* SPDX-License-Identifier: GPL-2.0 */
/* What a jitdump file says: its code, and where that was from when until when. */
#ifndef JIT_LOGS_DUMP_H
#define JIT_LOGS_DUMP_H

#include "../base/table.h"
#include "../model/code.h"
#include "catalog.h"
#include "wire.h"

/* V8 and LLVM add the size of the header that stock perf once put before the code to each row. */
#define JIT_DUMP_STOCK_BIAS 0x40

/* A load or a move, in the dump's own clock. */
struct jit_stay {
	uint64_t addr, from, until;
	uint32_t code, pid;
};

enum jit_table_kind { JIT_TABLE_LINES, JIT_TABLE_INLINES, JIT_TABLE_KINDS };

/* The offsets of the records that describe some code; 0 for none. */
struct jit_described {
	uint64_t tables[JIT_TABLE_KINDS];
	uint64_t unwinding;
};

/* A table that has yet to be paired with its code. */
struct jit_loose_table {
	uint64_t offset, addr;
	uint64_t first_row;	/* its address, less @addr */
	uint32_t next_code;	/* the first that was loaded after it */
	enum jit_table_kind kind;
	bool before_gap;	/* damage or the end of the file follows it, and may have taken its load */
};

/* Records that few dumps have: for each code that has one, the offset of its latest. */
struct jit_extras {
	struct jit_table by_code;
	JIT_ARRAY(uint64_t) offsets;
};

/* What a runtime's row has learnt about a dump from other files: see @read_sources in runtime.h. */
struct jit_supplement {
	/*
	 * Fills the empty @tables if it knows better than the dump. Returns 0, -ENOMEM, or -EINVAL or
	 * -E2BIG to leave the matter to the dump.
	 */
	int (*decode)(struct jit_supplement *supplement, const struct jit_code *code,
		      struct jit_tables *tables);
	void (*delete)(struct jit_supplement *supplement);
};

/* What is kept of a dump from one interval to the next. */
struct jit_dump_catalog {
	struct jit_catalog base;
	struct jit_table by_address;	/* of the first @indexed entries; only an unload needs it */
	uint32_t indexed;
	bool has_loads;
	bool is_shared;			/* other processes write to it too */
	bool is_read_whole;		/* its records make no sense one by one */
	/* What a part of it may not show. */
	const struct jit_runtime *runtime;
	bool is_unbiased;
	uint64_t last_code;		/* the offset of the last that has been read */
};

struct jit_dump {
	struct jit_source source;
	struct jit_dump_catalog *catalog;	/* or NULL */
	struct jit_passages passages;		/* if any, only these are read, and what follows the last */
	uint32_t first_new_code;		/* those before it were there in an earlier interval */
	bool has_gaps;				/* the records of replaced code were taken out of it */
	struct jit_wire wire;
	JIT_ARRAY(struct jit_code) codes;
	JIT_ARRAY(struct jit_described) described;	/* for each of @codes */
	JIT_ARRAY(struct jit_stay) stays;
	JIT_ARRAY(struct jit_loose_table) loose;	/* only while it is read */
	uint64_t first_time, last_time;			/* of @stays */
	uint64_t last_stamp;				/* of any record */
	const char *cut;	/* how it ends early, as "ends inside a record"; or NULL */
	uint64_t cut_at;	/* the offset of that */
	uint64_t line_bias;
	JIT_ARRAY(struct jit_note) notes;		/* its annex, in the dump's own clock */
	struct jit_extras tiers, late_lines;
	/* An index of @codes, by keys that the runtime's decode_lines hook makes up. */
	struct jit_intern script_keys;
	JIT_ARRAY(uint32_t) script_codes;
	struct jit_supplement *supplement;	/* or NULL */
	bool has_bad_table;		/* the user has been warned of one */
};

/* Before a dump of @process is read for an interval, chooses its @passages. Returns 0 or -ENOMEM. */
int jit_dump__consult(struct jit_dump *dump, struct jit_catalogs *all, const struct jit_process *process);
/* Reads @dump->source.file. Damage gives warnings, but a @cut does not. Returns 0 or -ENOMEM. */
int jit_dump__read(struct jit_dump *dump, struct jit_diag *diag);
/* Whether any of the last few loads is at an address that other code had. */
bool jit_dump__reuses_lately(const struct jit_dump *dump);
/* Closes the file too. Accepts NULL. */
void jit_dump__delete(struct jit_dump *dump);

/* An offset inside the load of @code, which tells it from all others of the file. */
static inline uint64_t jit_dump__offset_of(const struct jit_dump *dump, const struct jit_code *code)
{
	return code->bytes - dump->source.file.data;
}

/* Reads the record at @offset again. False if @offset is 0, or that is no longer a record of @id. */
bool jit_dump__reread(const struct jit_dump *dump, uint64_t offset, uint32_t id,
		      struct jit_wire_record *record);
/* The name of the compiler that made @code, which is one of @dump's; empty if it does not say. */
struct jit_str jit_dump__tier(const struct jit_dump *dump, const struct jit_code *code);
/* Appends the rows that @code was given after its line table. Returns 0, -EINVAL, -E2BIG, -ENOMEM. */
int jit_dump__add_late_lines(const struct jit_dump *dump, const struct jit_code *code,
			     struct jit_tables *tables);

/* Adds what earlier intervals have shown to a dump that has been read; see dump-catalog.c. */
void jit_dump__recall(struct jit_dump *dump);
/* Gives each of @dump->loose to its code; see pairing.c. Returns 0 or -ENOMEM. */
int jit_dump__pair_tables(struct jit_dump *dump);
/* The @decode of a dump's source; see tables.c. */
int jit_dump__decode(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag);
/* A row of the code at @base. */
struct jit_row jit_row__from_wire(const struct jit_wire_row *wire, uint64_t base);

#endif /* JIT_LOGS_DUMP_H */
