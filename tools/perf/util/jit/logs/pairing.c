// SPDX-License-Identifier: GPL-2.0
/*
 * Pairs tables with their code by address. Producers write a table just before its load, in
 * batches, or after it, and addresses are reused, so a table may have a load on either side.
 */
#include "dump.h"

struct load {
	uint64_t addr, code;
};

/* The nearest loads at a table's address, or JIT_NONE. */
struct neighbours {
	uint32_t before, after;
};

struct pairing {
	struct jit_dump *dump;
	JIT_ARRAY(struct load) loads;	/* by address, then in file order */
	/* How many tables can only be for the load before them, or only for the one after. */
	uint32_t late, early;
};

static uint64_t *table_of(struct jit_dump *dump, uint32_t code, const struct jit_loose_table *table)
{
	return &dump->described.at[code].tables[table->kind];
}

static bool all_directly_precede(const struct jit_dump *dump)
{
	jit_array__for_each(table, &dump->loose) {
		if (table->next_code == dump->codes.count ||
		    dump->codes.at[table->next_code].addr != table->addr)
			return false;
	}
	return true;
}

static struct neighbours find_neighbours(const struct pairing *pairing,
					 const struct jit_loose_table *table)
{
	const struct load *loads = pairing->loads.at;
	size_t first = table->addr ? jit_array__count_up_to(&pairing->loads, addr, table->addr - 1) : 0;
	size_t last = jit_array__count_up_to(&pairing->loads, addr, table->addr), split = first;

	if (!loads || first == last)
		return (struct neighbours){ JIT_NONE, JIT_NONE };
	if (table->next_code)
		split += jit_count_up_to(loads + first, last - first, sizeof(*loads),
					 offsetof(struct load, code), table->next_code - 1);
	return (struct neighbours){ split > first ? loads[split - 1].code : JIT_NONE,
				    split < last ? loads[split].code : JIT_NONE };
}

static uint32_t choose(const struct pairing *pairing, const struct jit_loose_table *table)
{
	const struct jit_runtime *runtime = pairing->dump->source.runtime;
	struct neighbours near = find_neighbours(pairing, table);
	bool follows = near.before != JIT_NONE && near.before + 1 == table->next_code;
	bool precedes = near.after == table->next_code;

	/* A table whose load is lost must not go to other code that has had the address. */
	if (table->before_gap && !follows && !precedes && pairing->early >= pairing->late)
		return JIT_NONE;
	if (near.before == JIT_NONE || *table_of(pairing->dump, near.before, table) ||
	    (runtime && runtime->tables_come_first))
		return near.after;
	if (near.after == JIT_NONE)
		return near.before;

	/* Go by the file's habit if it has one, else by which load is next to the table. */
	if (!pairing->early != !pairing->late)
		return pairing->late ? near.before : near.after;
	if (follows != precedes)
		return follows ? near.before : near.after;
	return pairing->late > pairing->early ? near.before : near.after;
}

int jit_dump__pair_tables(struct jit_dump *dump)
{
	struct pairing pairing = { .dump = dump };
	int err = 0;

	if (all_directly_precede(dump)) {
		jit_array__for_each(table, &dump->loose)
			*table_of(dump, table->next_code, table) = table->offset;
		return 0;
	}

	for (uint32_t i = 0; i < dump->codes.count && !err; i++) {
		struct load load = { dump->codes.at[i].addr, i };

		err = jit_array__push(&pairing.loads, load);
	}
	if (!err)
		err = jit_array__sort(&pairing.loads, addr);
	for (uint32_t i = 0; i < dump->loose.count && !err; i++) {
		struct neighbours near = find_neighbours(&pairing, &dump->loose.at[i]);

		if (near.before != JIT_NONE && near.after == JIT_NONE)
			pairing.late++;
		if (near.before == JIT_NONE && near.after != JIT_NONE)
			pairing.early++;
	}
	for (uint32_t i = 0; i < dump->loose.count && !err; i++) {
		uint32_t code = choose(&pairing, &dump->loose.at[i]);

		if (code != JIT_NONE)
			*table_of(dump, code, &dump->loose.at[i]) = dump->loose.at[i].offset;
	}
	jit_array__free(&pairing.loads);
	return err;
}
