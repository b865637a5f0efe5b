// SPDX-License-Identifier: GPL-2.0
/*
 * V8 maps the builtins of its own file a second time, within reach of a near call from generated
 * code, and announces only the originals. perf names the copies from the file, but libdw cannot
 * unwind through a file at two addresses. So the announced code is placed in the copies too.
 */
#include <sys/mman.h>

#include "../model/process.h"
#include "v8.h"

struct builtin {
	uint64_t offset;	/* in the file */
	struct jit_placement placement;
};

struct builtins {
	const struct jit_mapping *home;		/* where the first of them was announced */
	JIT_ARRAY(struct builtin) list;		/* by offset; each worker announces them again */
};

static bool is_same_file(const struct jit_mapping *a, const struct jit_mapping *b)
{
	return a->inode == b->inode && !strcmp(a->name, b->name);
}

static int find_builtins(struct builtins *builtins, const struct jit_process *process)
{
	jit_array__for_each(placement, &process->loaded.list) {
		const struct jit_layer *at = &placement->layer;
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct jit_mapping *in = jit_process__mapping(process, at->start, at->time, &cell);
		struct builtin builtin = { .placement = *placement };

		if (!placement->code || !in || in->backing != JIT_BACKING_FILE)
			continue;
		if (!builtins->home)
			builtins->home = in;
		builtin.offset = at->start - jit_mapping__base(in);
		if (jit_mapping__base(in) == jit_mapping__base(builtins->home) &&
		    jit_array__push(&builtins->list, builtin))
			return -ENOMEM;
	}
	return jit_array__sort(&builtins->list, offset);
}

static int place_in(struct jit_process *process, const struct builtins *builtins,
		    const struct jit_mapping *copy)
{
	jit_array__for_each(builtin, &builtins->list) {
		struct jit_placement placement = builtin->placement;
		struct jit_layer *at = &placement.layer;

		if (builtin > builtins->list.at && builtin[-1].offset == builtin->offset)
			continue;
		at->start = jit_mapping__base(copy) + builtin->offset;
		at->end = at->start + placement.code->size;
		/* The mapping ends all code that was there before it. */
		at->time = jit_max(at->time, jit_add_capped(copy->layer.time, 1));
		if (at->start >= copy->layer.start && at->start < at->end && at->end <= copy->layer.end &&
		    jit_array__push(&process->loaded.list, placement))
			return -ENOMEM;
	}
	return 0;
}

int jit_v8__place_builtins(struct jit_process *process)
{
	struct builtins builtins = { 0 };
	int err = find_builtins(&builtins, process);

	jit_array__for_each(mapping, &process->mappings) {
		if (!err && builtins.home && (mapping->prot & PROT_EXEC) &&
		    is_same_file(mapping, builtins.home) &&
		    jit_mapping__base(mapping) != jit_mapping__base(builtins.home))
			err = place_in(process, &builtins, mapping);
	}
	jit_array__free(&builtins.list);
	return err;
}
