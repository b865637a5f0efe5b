// SPDX-License-Identifier: GPL-2.0
#include "match.h"

#include <ctype.h>

#include "../base/hash.h"

/* What two functions must share, from the most to the least. Each rule gets what the last left. */
enum rule {
	/*
	 * All but the line, for as many on both sides. It precedes the whole name, since a function
	 * may have moved to the very line where its namesake was.
	 */
	SAME_COLUMNS,
	SAME_NAME,
	SAME_COLUMN,	/* all but the line, in the order of their lines */
	SAME_PATH,	/* all but the position */
	SAME_FILE,	/* all but the line and the folder, as in another checkout */
	RULES,
};

struct candidate {
	uint64_t key;	/* a hash of what the rule compares */
	uint64_t line;
	uint64_t script;	/* a hash of the path in its name; 0 if it has no position */
	uint32_t index;
};

struct candidates {
	JIT_ARRAY(struct candidate) list;
};

struct matcher {
	const struct jit_dataset *data;
	const struct jit_data_function *functions;
	uint32_t count, *ids;
	bool *is_claimed;	/* by the dataset's function */
	struct jit_table unmoved;	/* by script: the last line at which a function has stayed */
};

/* Takes ":number" off the end of @text. Returns 0 if there is none. */
static uint64_t take_number(struct jit_str *text)
{
	size_t at = text->size;

	while (at && isdigit((unsigned char)text->data[at - 1]))
		at--;
	if (!at || at == text->size || text->data[at - 1] != ':')
		return 0;
	text->size = at - 1;
	return strtoull(text->data + at, NULL, 10);
}

static uint64_t hash_without_folder(struct jit_str name)
{
	const char *first = memchr(name.data, '/', name.size);
	const char *last = memrchr(name.data, '/', name.size);

	if (!first)
		return jit_hash(name);
	return jit_mix(jit_hash((struct jit_str){ name.data, first - name.data }),
		       jit_hash(jit_str__after(name, last - name.data)));
}

static uint64_t hash_script(struct jit_str name)
{
	const char *space = memchr(name.data, ' ', name.size);

	return space ? jit_hash(jit_str__after(name, space - name.data)) : 0;
}

/* Returns false if @rule is not for a function like this. */
static bool describe(const struct jit_dataset *data, const struct jit_data_function *function,
		     enum rule rule, struct candidate *candidate)
{
	struct jit_str name = jit_dataset__text(data, function->name);
	uint64_t column = function->origin == JIT_ORIGIN_JIT ? take_number(&name) : 0;
	bool has_position = column;
	const char *mark;

	/* A position is a line and a column, or only a line. */
	candidate->line = has_position ? take_number(&name) : 0;
	if (!candidate->line) {
		candidate->line = column ? column : function->ordinal;
		column = 0;
	}
	candidate->script = has_position ? hash_script(name) : 0;
	if (rule == SAME_NAME) {
		candidate->key = jit_mix(jit_mix(0, function->origin + 1),
					 (uint64_t)function->long_name << 32 | function->module);
		if (!has_position)
			candidate->line = function->ordinal;
		return function->is_named;
	}
	/* Where a function has no name, its column is all that there is to know it by. */
	if (rule >= SAME_PATH && !function->is_anonymous)
		column = 0;
	/* In place of a position, a name may end in a hash of its source, which any edit changes. */
	mark = memrchr(name.data, '#', name.size);
	if (rule >= SAME_PATH && mark && !has_position && !function->is_anonymous)
		name.size = mark - name.data;
	candidate->key = jit_mix(rule == SAME_FILE ? hash_without_folder(name) : jit_hash(name),
				 column);
	return function->is_named && function->origin == JIT_ORIGIN_JIT &&
	       (has_position || rule >= SAME_PATH);
}

static int sort(struct candidates *all)
{
	int err = jit_array__sort(&all->list, line);

	return err ? err : jit_array__sort(&all->list, key);
}

static int gather(const struct matcher *matcher, enum rule rule, struct candidates *old,
		  struct candidates *new)
{
	const struct jit_dataset *data = matcher->data;
	struct candidate it;
	int err = 0;

	for (it.index = 0; it.index < data->functions.count && !err; it.index++) {
		if (!matcher->is_claimed[it.index] &&
		    describe(data, &data->functions.at[it.index], rule, &it))
			err = jit_array__push(&old->list, it);
	}
	for (it.index = 0; it.index < matcher->count && !err; it.index++) {
		if (matcher->ids[it.index] == JIT_NONE &&
		    describe(data, &matcher->functions[it.index], rule, &it))
			err = jit_array__push(&new->list, it);
	}
	if (!err)
		err = sort(old);
	return err ? err : sort(new);
}

/* Whether the @count of each side have moved as one block, if they have moved at all. */
static bool keep_their_distances(const struct candidate *old, const struct candidate *new,
				 uint32_t count)
{
	for (uint32_t i = 1; i < count; i++) {
		if (old[i].line - old[0].line != new[i].line - new[0].line)
			return false;
	}
	return true;
}

/* Whether a later function of its script is still at its line, so that this one has not moved. */
static bool is_pinned(const struct matcher *matcher, const struct candidate *candidate)
{
	uint32_t line = jit_table__get(&matcher->unmoved, candidate->script);

	return line != JIT_NONE && line >= candidate->line;
}

/* The two sides have one key, and are in the order of their lines. */
static int pair(struct matcher *matcher, enum rule rule, const struct candidate *old,
		uint32_t nr_old, const struct candidate *new, uint32_t nr_new)
{
	/* A run has only the functions that it sampled, so a guess needs as many on both sides. */
	if ((rule != SAME_NAME && nr_old != nr_new) || (rule >= SAME_PATH && nr_old > 1) ||
	    (rule == SAME_COLUMNS && (nr_old < 2 || !keep_their_distances(old, new, nr_old))))
		return 0;
	for (uint32_t i = 0; i < nr_old && i < nr_new; i++) {
		if (rule > SAME_NAME && matcher->functions[new[i].index].is_anonymous &&
		    is_pinned(matcher, &new[i]))
			continue;
		matcher->ids[new[i].index] = old[i].index;
		matcher->is_claimed[old[i].index] = true;
		if (rule <= SAME_NAME && new[i].script && new[i].line == old[i].line &&
		    new[i].line < JIT_NONE && !is_pinned(matcher, &new[i]) &&
		    jit_table__set(&matcher->unmoved, new[i].script, new[i].line))
			return -ENOMEM;
	}
	return 0;
}

static int apply(struct matcher *matcher, enum rule rule)
{
	struct candidates old = { 0 }, new = { 0 };
	int err = gather(matcher, rule, &old, &new);

	for (uint32_t at = 0, end; at < new.list.count && old.list.count && !err; at = end) {
		uint64_t key = new.list.at[at].key;
		uint32_t first = key ? jit_array__count_up_to(&old.list, key, key - 1) : 0;

		end = jit_array__count_up_to(&new.list, key, key);
		err = pair(matcher, rule, old.list.at + first,
			   jit_array__count_up_to(&old.list, key, key) - first, new.list.at + at,
			   end - at);
	}
	jit_array__free(&old.list);
	jit_array__free(&new.list);
	return err;
}

int jit_dataset__match_functions(struct jit_dataset *data,
				 const struct jit_data_function *functions, uint32_t count,
				 uint32_t *ids)
{
	struct matcher matcher = {
		.data = data, .functions = functions, .count = count, .ids = ids,
		.is_claimed = calloc(data->functions.count + 1UL, sizeof(bool)),
	};
	int err = matcher.is_claimed ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < count; i++)
		ids[i] = JIT_NONE;
	for (enum rule rule = 0; rule < RULES && data->functions.count && !err; rule++)
		err = apply(&matcher, rule);
	for (uint32_t i = 0; i < count && !err; i++) {
		if (ids[i] == JIT_NONE)
			err = jit_dataset__add_function(data, functions[i], &ids[i]);
	}
	free(matcher.is_claimed);
	jit_table__free(&matcher.unmoved);
	return err;
}
