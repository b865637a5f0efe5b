// SPDX-License-Identifier: GPL-2.0
#include "edges.h"

static uint64_t key_of(uint32_t parent, uint32_t label)
{
	return (uint64_t)parent << 32 | label;
}

uint32_t jit_edges__get(const struct jit_edges *edges, uint32_t parent, uint32_t label)
{
	uint32_t at = parent + 1;

	if (at >= edges->first.count || edges->first.at[at].child == JIT_NONE)
		return JIT_NONE;
	if (edges->first.at[at].label == label)
		return edges->first.at[at].child;
	return jit_table__get(&edges->others, key_of(parent, label));
}

int jit_edges__add(struct jit_edges *edges, uint32_t parent, uint32_t label, uint32_t child)
{
	const struct jit_edge none = { .child = JIT_NONE };
	uint32_t at = parent + 1;

	while (edges->first.count <= at) {
		if (jit_array__push(&edges->first, none))
			return -ENOMEM;
	}
	if (edges->first.at[at].child != JIT_NONE)
		return jit_table__set(&edges->others, key_of(parent, label), child);
	edges->first.at[at] = (struct jit_edge){ label, child };
	return 0;
}

void jit_edges__free(struct jit_edges *edges)
{
	jit_array__free(&edges->first);
	jit_table__free(&edges->others);
}
