// SPDX-License-Identifier: GPL-2.0
#include "frames.h"

int jit_frames__add_text(struct jit_frames *frames, struct jit_str text, uint32_t *id)
{
	return jit_intern__add(&frames->texts, text, id) < 0 ? -ENOMEM : 0;
}

int jit_frames__add_function(struct jit_frames *frames, const struct jit_function_key *key,
			     uint32_t *id)
{
	struct jit_function function = { .key = *key, .spelling = JIT_NONE };
	int added = jit_intern__add(&frames->function_keys,
				    (struct jit_str){ (const char *)key, sizeof(*key) }, id);
	uint32_t last;

	if (added <= 0)
		return added;
	last = jit_table__get(&frames->last_ordinal, key->long_name);
	function.ordinal = last == JIT_NONE ? 1 : last + 1;
	if (jit_table__set(&frames->last_ordinal, key->long_name, function.ordinal))
		return -ENOMEM;
	return jit_array__push(&frames->functions, function);
}

int jit_frames__add(struct jit_frames *frames, const struct jit_frame *frame, uint32_t *id)
{
	int added = jit_intern__add(&frames->frame_keys,
				    (struct jit_str){ (const char *)frame, sizeof(*frame) }, id);

	return added <= 0 ? added : jit_array__push(&frames->list, *frame);
}

void jit_frames__free(struct jit_frames *frames)
{
	jit_intern__free(&frames->texts);
	jit_intern__free(&frames->function_keys);
	jit_intern__free(&frames->frame_keys);
	jit_array__free(&frames->functions);
	jit_array__free(&frames->list);
	jit_table__free(&frames->last_ordinal);
}

void jit_frames__unique_name(const struct jit_frames *frames, const struct jit_function *function,
			     struct jit_buf *out)
{
	struct jit_str name = jit_frames__text(frames, function->key.long_name);

	jit_buf__bytes(out, name.data, name.size);
	if (function->ordinal > 1)
		jit_buf__printf(out, " #%u", function->ordinal);
}
