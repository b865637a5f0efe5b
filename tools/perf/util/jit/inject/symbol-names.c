// SPDX-License-Identifier: GPL-2.0
#include "symbol-names.h"

static struct jit_str without_position(const struct jit_name *name)
{
	return (struct jit_str){ name->function.data, name->function.size - name->position_size };
}

static int note_name(struct jit_symbol_names *names, struct jit_str spelling)
{
	struct jit_name name = jit_name__parse(spelling);
	struct jit_str position = jit_str__after(name.function, without_position(&name).size);
	uint32_t id;
	int added;

	if (!position.size)
		return 0;
	added = jit_intern__add(&names->short_names, without_position(&name), &id);
	if (added)
		return added < 0 ? added : jit_array__push(&names->positions, position);
	if (!jit_str__equal(names->positions.at[id], position))
		names->positions.at[id].size = 0;
	return 0;
}

static int note_codes(struct jit_symbol_names *names, const struct jit_code *codes, uint32_t count)
{
	int err = 0;

	for (uint32_t i = 0; i < count && !err; i++) {
		if (codes[i].name)
			err = note_name(names, jit_code__name(&codes[i]));
	}
	return err;
}

static int count_namesake(struct jit_symbol_names *names, const struct jit_function *function)
{
	uint32_t count = jit_table__get(&names->namesakes, function->key.name);

	return jit_table__set(&names->namesakes, function->key.name,
			      count == JIT_NONE ? 1 : count + 1);
}

/* All of the logs count, and not only what was sampled, so that two runs come to the same names. */
static int index_names(struct jit_symbol_names *names)
{
	int err = 0;

	names->is_indexed = true;
	jit_array__for_each(dump, &names->sources->dumps) {
		if (!err)
			err = note_codes(names, (*dump)->codes.at, (*dump)->codes.count);
	}
	jit_array__for_each(map, &names->sources->maps) {
		if (!err)
			err = note_codes(names, (*map)->codes.at, (*map)->codes.count);
	}
	jit_array__for_each(function, &names->frames->functions) {
		if (!err && function->key.origin == JIT_ORIGIN_JIT)
			err = count_namesake(names, function);
	}
	return err;
}

static int write_name(struct jit_symbol_names *names, const struct jit_name *name)
{
	struct jit_str function = name->function;
	int added = names->is_indexed ? 0 : index_names(names);
	uint32_t id;

	if (!added && name->position_size && !name->is_anonymous) {
		added = jit_intern__add(&names->short_names, without_position(name), &id);
		/* Without a log, as for code in an image, nothing shows that it has no namesake. */
		if (added > 0)
			added = jit_array__push(&names->positions, jit_str(""));
		if (!added && names->positions.at[id].size)
			function = without_position(name);
	}
	names->text.size = 0;
	jit_buf__printf(&names->text, "%s", name->tag ? name->tag : "");
	jit_buf__bytes(&names->text, function.data, function.size);
	return added;
}

static int give(const struct jit_symbol_names *names, int err, struct jit_str *symbol)
{
	*symbol = (struct jit_str){ (const char *)names->text.data, names->text.size };
	return names->text.failed ? -ENOMEM : err;
}

int jit_symbol_names__of_code(struct jit_symbol_names *names, struct jit_str spelling,
			      struct jit_str *symbol)
{
	struct jit_name name = jit_name__parse(spelling);

	return give(names, write_name(names, &name), symbol);
}

int jit_symbol_names__of_function(struct jit_symbol_names *names,
				  const struct jit_function *function, struct jit_str *symbol)
{
	struct jit_str shown = jit_frames__text(names->frames, function->key.name);
	struct jit_name name = { .function = shown };
	struct jit_str long_name = jit_frames__text(names->frames, function->key.long_name);
	int err;

	if (function->spelling != JIT_NONE)
		name = jit_name__parse(jit_frames__text(names->frames, function->spelling));
	err = write_name(names, &name);
	/* A function's long name begins with its name. */
	if (jit_table__get(&names->namesakes, function->key.name) != 1)
		jit_buf__bytes(&names->text, long_name.data + shown.size,
			       long_name.size - shown.size);
	if (function->ordinal > 1)
		jit_buf__printf(&names->text, " #%u", function->ordinal);
	return give(names, err, symbol);
}

void jit_symbol_names__free(struct jit_symbol_names *names)
{
	jit_intern__free(&names->short_names);
	jit_array__free(&names->positions);
	jit_table__free(&names->namesakes);
	jit_buf__free(&names->text);
}
