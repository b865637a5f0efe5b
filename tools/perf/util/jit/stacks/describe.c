// SPDX-License-Identifier: GPL-2.0
#include "describe.h"

#include "functions.h"

#define UNKNOWN "[unknown]"

static struct jit_frame new_frame(enum jit_frame_kind kind, const struct jit_dso *dso)
{
	return (struct jit_frame){
		.file = JIT_NONE, .dso = dso ? dso->number : JIT_NONE, .kind = kind,
	};
}

static int add_frame(struct jit_locations *set, struct jit_frame frame, struct jit_str file,
		     uint32_t line)
{
	int err = line ? jit_frames__add_text(&set->frames, file, &frame.file) : 0;
	uint32_t id;

	frame.line = line;
	if (!err)
		err = jit_frames__add(&set->frames, &frame, &id);
	return err ? err : jit_array__push(&set->frame_ids, id);
}

static int add_plain(struct jit_locations *set, struct jit_frame frame, const char *name,
		     enum jit_origin origin)
{
	int err = jit_functions__plain(&set->frames, jit_str(name), origin, &frame.function);

	return err ? err : add_frame(set, frame, jit_str(""), 0);
}

static int add_unnamed(struct jit_locations *set, const struct jit_location *location,
		       enum jit_naming why)
{
	static const enum jit_frame_kind kinds[] = {
		[JIT_ORIGIN_NONE] = JIT_FRAME_OTHER, [JIT_ORIGIN_JIT] = JIT_FRAME_JIT,
		[JIT_ORIGIN_NATIVE] = JIT_FRAME_NATIVE,
	};
	struct jit_frame frame = new_frame(kinds[location->origin],
					   why == JIT_UNNAMED_UNDESCRIBED ? NULL : location->dso);
	char name[PATH_MAX] = UNKNOWN;

	frame.naming = why;
	/*
	 * Native code without a symbol goes by its file. The vDSO's name has its brackets already.
	 */
	if (location->origin == JIT_ORIGIN_NATIVE && location->dso)
		jit_path(name, location->dso->path[0] == '[' ? "%s" : "[%s]",
			 jit_path__name(jit_str(location->dso->path)).data);
	return add_plain(set, frame, name, location->origin);
}

int jit_describe__kernel(struct jit_locations *set, const char *name, const struct jit_dso *dso)
{
	struct jit_frame frame = new_frame(JIT_FRAME_KERNEL, dso);

	frame.naming = name ? JIT_NAMED : JIT_UNNAMED_KERNEL;
	return add_plain(set, frame, name ? name : "[kernel]", JIT_ORIGIN_KERNEL);
}

static struct jit_str file_of(const struct jit_call *call)
{
	return jit_str(call->file ? call->file : "");
}

static int describe_native(struct jit_locations *set, struct jit_dso *dso,
			   const struct jit_symbol *symbol, uint64_t address)
{
	int err = jit_dso__calls(dso, address, set->wanted.of_native, &set->calls);

	for (uint32_t i = 0; i < set->calls.list.count && !err; i++) {
		const struct jit_call *call = &set->calls.list.at[i];
		const struct jit_symbol inlined = { .name = call->function };
		struct jit_frame frame = new_frame(JIT_FRAME_INLINED, dso);

		if (!call->function)
			frame.kind = jit_name__is_interpreter(jit_str(symbol->name)) ?
				     JIT_FRAME_INTERPRETER : JIT_FRAME_NATIVE;
		err = jit_functions__native(&set->frames, dso, call->function ? &inlined : symbol,
					    &frame.function);
		if (!err)
			err = add_frame(set, frame, file_of(call), call->line);
	}
	return err;
}

/* The start of the memory that the code is in, under any images that were mapped over it. */
static uint64_t find_memory(const struct jit_site *site)
{
	const struct jit_process *process = site->process;
	const struct jit_mapping *mapping = site->mapping;

	while (mapping && mapping->backing == JIT_BACKING_IMAGE) {
		struct jit_cell cell = JIT_EVERYWHERE;
		bool is_own = mapping >= process->mappings.at &&
			      mapping < process->mappings.at + process->mappings.count;

		if (is_own)
			mapping = jit_strata__below(&process->mapping_strata, site->address,
						    mapping);
		if (mapping && is_own)
			continue;
		if (!process->parent)
			return 0;
		mapping = jit_process__mapping(process->parent, site->address, process->started,
					       &cell);
		process = process->parent;
	}
	return mapping ? mapping->layer.start : 0;
}

/* One compilation in a log or an image. */
struct compilation {
	struct jit_str spelling;
	struct jit_name name;
	struct jit_evidence evidence;
	struct jit_frame frame;		/* what its frames have in common */
};

static struct compilation new_compilation(struct jit_str spelling, struct jit_str tier,
					  uint64_t start, uint64_t size,
					  const struct jit_site *site)
{
	struct compilation compilation = {
		.spelling = spelling,
		.name = jit_name__parse(spelling),
		.evidence = { .address = start, .size = size },
		.frame = new_frame(JIT_FRAME_JIT, NULL),
	};

	compilation.frame.tier = tier.size ? jit_tier__by_name(tier) : compilation.name.tier;
	if (compilation.name.identity == JIT_IDENTITY_MEMORY)
		compilation.evidence.memory = find_memory(site);
	return compilation;
}

/* Adds the frame of the call to @inlined or, if that is NULL, of the compilation's own function. */
static int add_jit_frame(struct jit_locations *set, const struct compilation *compilation,
			 const struct jit_str *inlined, struct jit_str file, uint32_t line)
{
	struct jit_frame frame = compilation->frame;
	int err;

	if (inlined) {
		frame.kind = JIT_FRAME_INLINED;
		err = jit_functions__logged(&set->frames, *inlined, NULL, &frame.function);
	} else {
		if (jit_name__is_interpreter(compilation->spelling))
			frame.kind = JIT_FRAME_INTERPRETER;
		err = jit_functions__logged(&set->frames, compilation->spelling,
					    &compilation->evidence, &frame.function);
	}
	return err ? err :
		     add_frame(set, frame, file, set->wanted.of_jit & JIT_WANT_LINES ? line : 0);
}

static int describe_image(struct jit_locations *set, struct jit_dso *dso,
			  const struct jit_symbol *symbol, uint64_t address,
			  const struct jit_site *site)
{
	struct compilation compilation;
	struct jit_str tier;
	int err = jit_annex_set__tier(&set->annexes, dso, symbol->start, &tier);

	if (err)
		return err;
	compilation = new_compilation(jit_str(symbol->name), tier,
				      site->address - (address - symbol->start),
				      symbol->end - symbol->start, site);
	if (dso->has_moved) {
		compilation.frame.in_moved_image = true;
		compilation.frame.dso = dso->number;
	}
	if (compilation.name.identity == JIT_IDENTITY_SOURCE) {
		err = jit_dso__calls(dso, symbol->start, JIT_WANT_LINES, &set->calls);
		if (err)
			return err;
		compilation.evidence.file = file_of(set->calls.list.at);
		compilation.evidence.line = set->calls.list.at->line;
	}
	err = jit_dso__calls(dso, address, set->wanted.of_jit, &set->calls);
	for (uint32_t i = 0; i < set->calls.list.count && !err; i++) {
		const struct jit_call *call = &set->calls.list.at[i];
		struct jit_str inlined = jit_str(call->function ? call->function : "");

		err = add_jit_frame(set, &compilation, call->function ? &inlined : NULL,
				    file_of(call), call->line);
	}
	return err;
}

static int describe_logged(struct jit_locations *set, const struct jit_location *location,
			   const struct jit_site *site)
{
	const struct jit_logged *logged = location->logged;
	const struct jit_position *positions = logged->tables.positions.at;
	const struct jit_row *first = jit_logged__row(logged, 0);
	const struct jit_row *row = jit_logged__row(logged, location->offset);
	struct compilation compilation = new_compilation(jit_code__name(logged->code),
							 logged->tables.tier,
							 site->address - location->offset,
							 logged->code->size, site);
	const struct jit_position *at;
	int err = 0;

	if (first) {
		compilation.evidence.file = first->file;
		compilation.evidence.line = first->line;
	}
	if (!row || row->position == JIT_NONE)
		return add_jit_frame(set, &compilation, NULL, row ? row->file : jit_str(""),
				     row ? row->line : 0);
	for (at = &positions[row->position]; at->caller != JIT_NONE && !err;
	     at = &positions[at->caller]) {
		if (set->wanted.of_jit & JIT_WANT_INLINES)
			err = add_jit_frame(set, &compilation, &at->function, at->file, at->line);
	}
	return err ? err : add_jit_frame(set, &compilation, NULL, at->file, at->line);
}

int jit_describe__user(struct jit_locations *set, struct jit_location *location,
		       const struct jit_site *site)
{
	struct jit_dso *dso = location->dso;
	const struct jit_resolved_row *row = NULL;
	const struct jit_symbol *symbol = NULL;
	uint64_t address;

	if (location->logged)
		return describe_logged(set, location, site);
	if (!dso)
		return add_unnamed(set, location, location->origin == JIT_ORIGIN_JIT ?
				   JIT_UNNAMED_UNDESCRIBED : JIT_UNNAMED_UNMAPPED);
	/* Such a file has no symbols to install: only a runtime's log can name its code. */
	if (!dso->elf && dso->is_not_elf)
		return add_unnamed(set, location, JIT_UNNAMED_UNDESCRIBED);
	if (!dso->elf)
		return add_unnamed(set, location,
				   dso->is_image ? JIT_UNNAMED_IMAGE_GONE : JIT_UNNAMED_FILE_GONE);
	if (dso == set->resolved.image)
		row = jit_resolved__row(&set->resolved, location->offset);
	if (row) {
		location->end = row->end;
		return jit_array__push(&set->frame_ids, row->frame);
	}
	if (jit_dso__address(dso, location->offset, &address))
		symbol = jit_symtab__find(&dso->symtab, address);
	if (!symbol)
		return add_unnamed(set, location,
				   dso->is_image ? JIT_UNNAMED_UNDESCRIBED : JIT_UNNAMED_STRIPPED);
	return dso->is_image ? describe_image(set, dso, symbol, address, site) :
			       describe_native(set, dso, symbol, address);
}
