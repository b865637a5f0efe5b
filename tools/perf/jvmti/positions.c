// SPDX-License-Identifier: GPL-2.0
#include "positions.h"

#include <jvmticmlr.h>

static const jvmtiCompiledMethodLoadInlineRecord *find_record(const void *compile_info)
{
	const jvmtiCompiledMethodLoadRecordHeader *header = compile_info;

	while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
		header = header->next;
	return (const void *)header;
}

/* Finds or adds @position, and gives its @index. */
static int intern(struct jit_positions *tables, const struct jitdump_position *position,
		  uint32_t *index)
{
	struct jit_position_links *callers = &tables->links.at[position->caller + 1];
	struct jit_position_links links = { JIT_NONE, callers->first_callee };

	for (uint32_t i = links.next; i != JIT_NONE; i = tables->links.at[i + 1].next) {
		const struct jitdump_position *known = &tables->positions.at[i];

		if (known->line == position->line && known->function == position->function &&
		    known->file == position->file) {
			*index = i;
			return 0;
		}
	}
	*index = callers->first_callee = tables->positions.count;
	if (jit_array__push(&tables->positions, *position))
		return -ENOMEM;
	return jit_array__push(&tables->links, links);
}

/* Gives @level its position under @caller. What its language's compiler inlined is one more. */
static int place(struct jit_positions *tables, struct jit_inlined *level, int32_t caller)
{
	const struct jit_method *method = level->method;
	const struct jit_origin *origin = jit_origins__at(&method->origins, &method->lines, level->bci);
	struct jitdump_position position = {
		.function = method->name, .file = method->file, .caller = caller,
		.line = jit_line_table__at(&method->lines, level->bci),
		.function_line = method->first_line,
	};

	if (origin && origin->function) {
		if (intern(tables, &position, &level->position))
			return -ENOMEM;
		position.function = jit_origins__text(&method->origins, origin->function);
		position.caller = (int32_t)level->position;
	}
	if (origin) {
		position.file = jit_origins__text(&method->origins, origin->file);
		position.line = origin->line;
		position.function_line = 0;
	}
	return intern(tables, &position, &level->position);
}

/* Neighbouring pcs share most of their stack, so only the levels that differ are looked up. */
static int resolve(struct jit_positions *tables, struct jit_methods *methods,
		   const PCStackInfo *pc, uint32_t *position)
{
	uint32_t depth = pc->numstackframes, known = tables->stack.count;
	int32_t caller = JITDUMP_NO_CALLER;
	bool shared = true;

	tables->stack.count = 0;
	if (!jit_array__reserve(&tables->stack, depth))
		return -ENOMEM;
	for (uint32_t i = 0; i < depth; i++) {
		struct jit_inlined *level = &tables->stack.at[i];
		jmethodID id = pc->methods[depth - 1 - i];
		jint bci = pc->bcis[depth - 1 - i];
		bool same_method = i < known && level->id == id;
		int err;

		shared = shared && same_method && level->bci == bci;
		if (!shared) {
			level->id = id;
			level->bci = bci;
			err = same_method ? 0 : jit_methods__get(methods, id, &level->method);
			if (!err)
				err = place(tables, level, caller);
			if (err)
				return err;
		}
		caller = level->position;
	}
	tables->stack.count = depth;
	*position = caller;
	return 0;
}

/* Code that the JVM generated has no source, so it counts as the line that called it. */
static struct jitdump_line line_of(const struct jit_positions *tables, struct jitdump_range range)
{
	for (int32_t i = range.position; i >= 0; i = tables->positions.at[i].caller) {
		const struct jitdump_position *position = &tables->positions.at[i];

		if (position->line)
			return (struct jitdump_line){
				.offset = range.offset, .line = position->line, .file = position->file,
			};
	}
	return (struct jitdump_line){ .offset = range.offset };
}

static int add_range(struct jit_positions *tables, struct jitdump_range range)
{
	const struct jitdump_line *last;
	struct jitdump_line row;

	if (tables->ranges.count &&
	    tables->ranges.at[tables->ranges.count - 1].position == range.position)
		return 0;
	if (jit_array__push(&tables->ranges, range))
		return -ENOMEM;

	row = line_of(tables, range);
	if (!tables->lines.count)
		return row.line ? jit_array__push(&tables->lines, row) : 0;
	last = &tables->lines.at[tables->lines.count - 1];
	if (!row.file)
		row.file = last->file;
	if (last->line == row.line && last->file == row.file)
		return 0;
	return jit_array__push(&tables->lines, row);
}

/*
 * A pc in the record is where its code ends. The range takes in the byte at that pc, too: that is
 * a call's return address, and where a timer interrupt finds a slow instruction's successor.
 */
static int add_ranges(struct jit_positions *tables, struct jit_methods *methods,
		      const jvmtiCompiledMethodLoadInlineRecord *record,
		      const struct jitdump_code *code)
{
	uint64_t start = 0;

	for (jint i = 0; i < record->numpcs; i++) {
		const PCStackInfo *pc = &record->pcinfo[i];
		uint64_t last = (uintptr_t)pc->pc - code->address;
		struct jitdump_range range = { start, JITDUMP_NO_POSITION };
		int err;

		if (last < start || last > code->size || start >= code->size)
			continue;
		err = resolve(tables, methods, pc, &range.position);
		if (err == -ENOMEM || add_range(tables, range))
			return -ENOMEM;
		start = last + 1;
	}
	if (!start || start >= code->size)
		return 0;
	return add_range(tables, (struct jitdump_range){ start, JITDUMP_NO_POSITION });
}

int jit_positions__build(struct jit_positions *tables, struct jit_methods *methods,
			 const void *compile_info, struct jitdump_code *code)
{
	const jvmtiCompiledMethodLoadInlineRecord *record = find_record(compile_info);
	struct jit_position_links root = { JIT_NONE, JIT_NONE };
	bool inlines = false;

	tables->positions.count = tables->ranges.count = tables->lines.count = 0;
	tables->links.count = tables->stack.count = 0;
	if (!record)
		return 0;
	if (jit_array__push(&tables->links, root) || add_ranges(tables, methods, record, code))
		return -ENOMEM;
	code->lines = tables->lines.at;
	code->nr_lines = tables->lines.count;

	/* Where nothing is inlined, the lines say it all. */
	jit_array__for_each(position, &tables->positions)
		inlines = inlines || position->caller != JITDUMP_NO_CALLER;
	if (inlines) {
		code->positions = tables->positions.at;
		code->nr_positions = tables->positions.count;
		code->ranges = tables->ranges.at;
		code->nr_ranges = tables->ranges.count;
	}
	return 0;
}

void jit_positions__free(struct jit_positions *tables)
{
	jit_array__free(&tables->positions);
	jit_array__free(&tables->ranges);
	jit_array__free(&tables->lines);
	jit_array__free(&tables->links);
	jit_array__free(&tables->stack);
}
