// SPDX-License-Identifier: GPL-2.0
#include "doubts.h"

struct doubt {
	struct jit_code code;
	struct jit_placement whole;
};

struct jit_doubts {
	struct jit_source source;
	struct jit_intern keys;				/* of @codes */
	JIT_ARRAY(struct doubt *) codes;
};

/* Erlang's map puts a $ before the name that its dump has. */
static bool is_same_function(const struct jit_code *a, const struct jit_code *b)
{
	struct jit_str name = jit_code__name(a);

	if (a->source != b->source && a->addr == b->addr && a->name_size == b->name_size + 1)
		jit_str__take(&name, "$");
	return jit_str__equal(name, jit_code__name(b));
}

void jit_suspects__add(struct jit_suspects *suspects, const struct jit_placement *placement)
{
	for (uint32_t i = 0; i < suspects->count; i++) {
		if (is_same_function(suspects->at[i]->code, placement->code))
			return;
	}
	if (suspects->count < JIT_COUNT(suspects->at))
		suspects->at[suspects->count++] = placement;
	else
		suspects->rest = "others";
}

struct jit_doubts *jit_doubts__new(const struct jit_source *log)
{
	struct jit_doubts *doubts = calloc(1, sizeof(*doubts));

	if (doubts) {
		doubts->source.file.path = log->file.path;
		doubts->source.target = log->target;
		doubts->source.pid = log->pid;
	}
	return doubts;
}

static int spell(struct jit_doubts *doubts, const struct jit_suspects *suspects,
		 struct jit_str *name)
{
	struct jit_buf text = { 0 };

	for (uint32_t i = 0; i < suspects->count; i++) {
		const struct jit_code *code = suspects->at[i]->code;

		if (i)
			jit_buf__printf(&text, i == 1 ? " [or " : " or ");
		jit_buf__bytes(&text, code->name, code->name_size);
	}
	if (suspects->rest)
		jit_buf__printf(&text, " %sor %s", suspects->count == 1 ? "[" : "", suspects->rest);
	jit_buf__u8(&text, ']');
	return jit_texts__keep(&doubts->source.texts, &text, name);
}

const struct jit_placement *jit_doubts__name(struct jit_doubts *doubts,
					     const struct jit_suspects *suspects)
{
	const struct jit_layer *place = &suspects->at[0]->layer;
	uint64_t key[] = { place->start, place->end, 0 };
	struct doubt *made;
	struct jit_str name;
	uint32_t id;
	int added;

	if (spell(doubts, suspects, &name) || !jit_array__reserve(&doubts->codes, 1))
		return NULL;
	key[2] = (uintptr_t)name.data;
	added = jit_intern__add(&doubts->keys, (struct jit_str){ (char *)key, sizeof(key) }, &id);
	if (added < 0)
		return NULL;
	if (added)
		doubts->codes.at[doubts->codes.count++] = NULL;
	if (doubts->codes.at[id])
		return &doubts->codes.at[id]->whole;

	made = doubts->codes.at[id] = malloc(sizeof(*made));
	if (!made)
		return NULL;
	made->code = (struct jit_code){
		.source = &doubts->source, .name = name.data, .name_size = name.size,
		.size = place->end - place->start, .addr = place->start, .index = id,
	};
	made->whole = (struct jit_placement){ *place, JIT_NEVER, &made->code };
	return &made->whole;
}

void jit_doubts__delete(struct jit_doubts *doubts)
{
	if (!doubts)
		return;
	jit_array__for_each(code, &doubts->codes)
		free(*code);
	jit_array__free(&doubts->codes);
	jit_intern__free(&doubts->keys);
	jit_texts__free(&doubts->source.texts);
	free(doubts);
}
