// SPDX-License-Identifier: GPL-2.0
/* Makes the lines and inlined calls of some code from V8's log. */
#include "v8-sources.h"

struct builder {
	struct jit_v8_sources *sources;
	const struct jit_v8_compilation *compilation;
	struct jit_tables *tables;
	/* The function that each inlined call runs. The place of call N is position N. */
	JIT_ARRAY(uint32_t) callees;
};

static struct jit_js_place place_of(const struct jit_v8_sources *sources, uint32_t index,
				    uint32_t position)
{
	const struct jit_js_script *script = jit_v8_sources__script_of(sources, index);
	const struct jit_v8_function *function = &sources->log.functions.at[index];
	struct jit_js_point point;

	/* A position outside the function is some other's, and perhaps in another script. */
	if (!script || position < function->start || position > function->end ||
	    !jit_js_text__point(&script->text, position, &point))
		return (struct jit_js_place){ .file = jit_str("") };
	return jit_js_script__place(script, point);
}

/* An inlined function has no tier of its own. */
static int name_of(struct jit_v8_sources *sources, uint32_t function, struct jit_str *name)
{
	struct jit_v8_known *known = &sources->known[function];
	struct jit_buf made = { 0 };
	struct jit_v8_name logged;

	if (!known->inlined.size) {
		jit_v8_name__parse(&logged, known->logged);
		*name = known->function.size ? known->function : logged.function;
		jit_buf__printf(&made, "JS:%.*s", (int)jit_min(name->size, JIT_MAX_NAME / 2), name->data);
		if (jit_texts__keep(sources->texts, &made, &known->inlined))
			return -ENOMEM;
	}
	*name = known->inlined;
	return 0;
}

/* Adds the place at @offset of the script, in the inlined @call or in the code's own function. */
static int add_position(struct builder *builder, uint32_t call, uint32_t offset)
{
	struct jit_v8_sources *sources = builder->sources;
	struct jit_position position = { .caller = call };
	uint32_t function = builder->compilation->function;
	struct jit_js_place place;

	if (call != JIT_NONE) {
		if (call >= builder->callees.count)
			return -EINVAL;
		function = builder->callees.at[call];
		position.depth = builder->tables->positions.at[call].depth + 1;
	}
	if (position.depth > JIT_MAX_INLINE_DEPTH || builder->tables->positions.count >= JIT_MAX_ROWS)
		return -E2BIG;
	place = place_of(sources, function, offset);
	position.file = place.file;
	position.line = place.line;
	position.column = place.column;
	position.first_line = place_of(sources, function, sources->log.functions.at[function].start).line;
	if (name_of(sources, function, &position.function))
		return -ENOMEM;
	return jit_array__push(&builder->tables->positions, position);
}

static int add_calls(struct builder *builder)
{
	const struct jit_v8_compilation *compilation = builder->compilation;
	struct jit_str calls = compilation->calls;
	struct jit_v8_call call;
	int err = 0;

	while (!err && jit_v8_log__next_call(&calls, &call)) {
		uint32_t callee = call.callee >= compilation->nr_inlined ? JIT_NONE :
			builder->sources->log.inlined.at[compilation->first_inlined + call.callee];

		err = callee == JIT_NONE ? -EINVAL : add_position(builder, call.caller, call.position);
		if (!err)
			err = jit_array__push(&builder->callees, callee);
	}
	return !err && calls.size ? -EINVAL : err;
}

static int add_row(struct builder *builder, const struct jit_v8_row *logged)
{
	struct jit_tables *tables = builder->tables;
	const struct jit_position *position;
	struct jit_row row;
	int err = add_position(builder, logged->call, logged->position);

	if (err)
		return err;
	position = &tables->positions.at[tables->positions.count - 1];
	row = (struct jit_row){
		.offset = logged->offset, .file = position->file, .line = position->line,
		.column = position->column, .position = tables->positions.count - 1,
	};
	/* A plain row says as much of the code's own function. */
	if (logged->call == JIT_NONE) {
		row.position = JIT_NONE;
		tables->positions.count--;
	}
	return tables->rows.count < JIT_MAX_ROWS ? jit_array__push(&tables->rows, row) : -E2BIG;
}

static int build(struct builder *builder)
{
	const struct jit_v8_compilation *compilation = builder->compilation;
	struct jit_str rows = compilation->rows;
	/* The prologue has no row. It belongs to the line that the function starts on. */
	struct jit_v8_row row = {
		0, builder->sources->log.functions.at[compilation->function].start, JIT_NONE,
	};
	int err = add_calls(builder);

	if (!err)
		err = add_row(builder, &row);
	while (!err && jit_v8_log__next_row(&rows, &row))
		err = add_row(builder, &row);
	return !err && rows.size ? -EINVAL : err;
}

int jit_v8_sources__decode(struct jit_supplement *supplement, const struct jit_code *code,
			   struct jit_tables *tables)
{
	struct jit_v8_sources *sources = (struct jit_v8_sources *)supplement;
	uint32_t match = sources->compilations[code - sources->dump->codes.at];
	struct builder builder = { .sources = sources, .tables = tables };
	int err;

	if (match == JIT_NONE)
		return 0;
	builder.compilation = &sources->log.compilations.at[match];
	if (!builder.compilation->rows.size ||
	    !jit_v8_sources__script_of(sources, builder.compilation->function))
		return 0;
	err = build(&builder);
	jit_array__free(&builder.callees);
	return err;
}

int jit_v8_sources__trace_rows(struct jit_v8_sources *sources, struct jit_tables *tables)
{
	struct jit_js_script *script = NULL;
	struct jit_str name = jit_str("");

	jit_array__for_each(row, &tables->rows) {
		struct jit_js_place place;

		if (!jit_str__equal(row->file, name) && jit_v8_sources__script(sources, row->file, &script))
			return -ENOMEM;
		name = row->file;
		if (!script || !row->line || !(script->map || script->is_transformed))
			continue;
		place = jit_js_script__place(script, jit_js_script__point(script, row->line, row->column));
		row->file = place.file;
		row->line = place.line;
		row->column = place.column;
	}
	return 0;
}
