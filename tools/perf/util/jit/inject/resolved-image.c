// SPDX-License-Identifier: GPL-2.0
#include "resolved-image.h"

#include <inttypes.h>

#include "../image/link.h"
#include "images.h"
#include "resolved-lists.h"
#include "symbol-names.h"

#define CODE_ALIGN 16
/* GNU addr2line may find no line for the last of 256 bytes that hold more than 16 functions. */
#define SYMBOL_ALIGN 16
/* Code may end in data. After this many bytes of nops, a disassembler is back in step. */
#define PADDING 16

/* A position or a compilation in a symbol. */
struct piece {
	uint64_t function;
	uint64_t order;		/* within the symbol: positions by line, then compilations */
	uint32_t frame;		/* JIT_NONE for a compilation */
	uint32_t copied;
};

struct symbol {
	uint32_t first, count;	/* of the pieces */
	uint64_t vaddr, size;
};

struct builder {
	struct jit_resolution *resolution;
	struct jit_locations *set;
	const struct jit_arch *arch;	/* or NULL */
	JIT_ARRAY(struct piece) pieces;
	JIT_ARRAY(struct symbol) symbols;
	struct jit_buf code;		/* all symbols' bytes, from JIT_IMAGE_CODE_AT on */
	struct jit_table copied_by_code;
	struct jit_symbol_names names;
	struct jit_linker linker;
	/* The code that is being linked, and when it was loaded. */
	const struct jit_copied *caller;
	uint64_t loaded;
	char callee[PATH_MAX];
	int err;			/* of a look-up for the linker */
};

static int list_pieces(struct builder *builder)
{
	const struct jit_resolution *resolution = builder->resolution;
	int err = 0;

	for (uint32_t i = 0; i < resolution->positions.count && !err; i++) {
		const struct jit_frame *frame = &builder->set->frames.list.at[i];
		struct piece piece = { frame->function, frame->line, i, JIT_NONE };

		if (resolution->positions.at[i])
			err = jit_array__push(&builder->pieces, piece);
	}
	for (uint32_t i = 0; i < resolution->copied.count && !err; i++) {
		const struct jit_copied *copied = &resolution->copied.at[i];
		struct piece piece = { copied->function, UINT64_MAX, JIT_NONE, i };

		err = jit_array__push(&builder->pieces, piece);
		if (!err)
			err = jit_table__set(&builder->copied_by_code,
					     (uintptr_t)copied->logged->code, i);
	}
	if (!err)
		err = jit_array__sort(&builder->pieces, order);
	return err ? err : jit_array__sort(&builder->pieces, function);
}

static uint64_t next_vaddr(const struct builder *builder)
{
	return JIT_IMAGE_CODE_AT + builder->code.size;
}

/* Appends nops up to @vaddr. On a processor that has no table, they are zeros. */
static void pad_to(struct builder *builder, uint64_t vaddr)
{
	struct jit_str nop = builder->arch ? builder->arch->nop : (struct jit_str){ "", 1 };

	while (next_vaddr(builder) < vaddr && !builder->code.failed)
		jit_buf__u8(&builder->code, nop.data[next_vaddr(builder) % nop.size]);
}

static void place_piece(struct builder *builder, const struct piece *piece, bool follows_code)
{
	size_t position_size = builder->arch ? jit_max(builder->arch->nop.size, 2) : 2;
	struct jit_resolution *resolution = builder->resolution;
	const struct jit_code *code;

	if (piece->frame != JIT_NONE) {
		resolution->positions.at[piece->frame] = next_vaddr(builder);
		pad_to(builder, next_vaddr(builder) + position_size);
		return;
	}
	code = resolution->copied.at[piece->copied].logged->code;
	if (follows_code)
		pad_to(builder, next_vaddr(builder) + PADDING);
	/* The code keeps its alignment, which arm64 needs and a reader of x86 may care about. */
	pad_to(builder, next_vaddr(builder) + (code->addr - next_vaddr(builder)) % CODE_ALIGN);
	resolution->copied.at[piece->copied].vaddr = next_vaddr(builder);
	jit_buf__bytes(&builder->code, jit_code__bytes(code), code->size);
}

static int lay_out(struct builder *builder)
{
	const struct piece *pieces = builder->pieces.at;
	int err = 0;

	for (uint32_t i = 0; i < builder->pieces.count && !err;) {
		struct symbol symbol = { .first = i };

		/* The linker puts a label after each symbol, which needs a byte of its own. */
		pad_to(builder, jit_round_up(next_vaddr(builder) + 1, SYMBOL_ALIGN));
		symbol.vaddr = next_vaddr(builder);
		do {
			place_piece(builder, &pieces[i],
				    i > symbol.first && pieces[i - 1].frame == JIT_NONE);
		} while (++i < builder->pieces.count &&
			 pieces[i].function == pieces[i - 1].function);
		symbol.count = i - symbol.first;
		symbol.size = next_vaddr(builder) - symbol.vaddr;
		err = jit_array__push(&builder->symbols, symbol);
		if (!err)
			err = jit_linker__reserve(&builder->linker, symbol.vaddr, symbol.size);
	}
	if (builder->code.failed)
		return -ENOMEM;
	return next_vaddr(builder) < JIT_FIRST_SPOT ? err : -EFBIG;
}

static void find_native_callee(struct builder *builder, uint64_t target, struct jit_callee *callee)
{
	struct jit_locations *set = builder->set;
	const struct jit_location *location;
	const struct jit_frame *frame;
	uint32_t index;

	if (!builder->err)
		builder->err = jit_locations__in_process(set, builder->caller->process, target,
							 builder->caller->time, &index);
	if (builder->err || !set->list.at[index].dso)
		return;
	location = &set->list.at[index];
	frame = jit_locations__holder(set, location);
	if (frame->naming == JIT_NAMED)
		jit_path(builder->callee, "%s", jit_frames__text(&set->frames,
			 jit_frames__function(&set->frames, frame)->key.name).data);
	else
		jit_path(builder->callee, "%s:%#" PRIx64,
			 jit_path__name(jit_str(location->dso->path)).data, location->offset);
	callee->name = jit_str(builder->callee);
}

/* The bytes are as they were at the load, but a callee of the same batch may be logged after. */
static void find_callee(void *context, uint64_t target, struct jit_callee *callee)
{
	struct builder *builder = context;
	const struct jit_process *process = builder->caller->process;
	struct jit_answer answer;
	uint32_t copied;

	jit_timeline__ask(process, target, builder->loaded, &answer);
	if (answer.verdict == JIT_VERDICT_ABSENT)
		jit_timeline__ask(process, target, builder->caller->time, &answer);
	if (!answer.placement) {
		if (answer.mapping && answer.mapping->backing == JIT_BACKING_FILE)
			find_native_callee(builder, target, callee);
		return;
	}
	if (jit_symbol_names__of_code(&builder->names, jit_code__name(answer.placement->code),
				      &callee->name)) {
		builder->err = -ENOMEM;
		callee->name.size = 0;
	}
	copied = jit_table__get(&builder->copied_by_code, (uintptr_t)answer.placement->code);
	if (copied != JIT_NONE)
		callee->vaddr = builder->resolution->copied.at[copied].vaddr + target -
				answer.placement->layer.start;
}

static int link_code(struct builder *builder)
{
	int err = 0;

	jit_array__for_each(copied, &builder->resolution->copied) {
		const struct jit_code *code = copied->logged->code;
		const uint8_t *bytes = jit_code__bytes(code);
		struct jit_answer own;

		jit_timeline__ask(copied->process, copied->address, copied->time, &own);
		builder->caller = copied;
		builder->loaded = copied->time;
		if (own.placement)
			builder->loaded = jit_max(own.placement->layer.time,
						  copied->process->started);
		err = jit_linker__link(&builder->linker, &bytes, code->size, code->addr,
				       copied->vaddr);
		if (err || builder->err)
			return -ENOMEM;
		memcpy(builder->code.data + (copied->vaddr - JIT_IMAGE_CODE_AT), bytes, code->size);
	}
	return 0;
}

static int add_row(struct jit_tables *tables, uint64_t offset, struct jit_str file, uint32_t line)
{
	const struct jit_row row = { .offset = offset,
				     .file = file,
				     .line = line,
				     .position = JIT_NONE };
	const struct jit_row *last;

	if (!tables->rows.count)
		return line ? jit_array__push(&tables->rows, row) : 0;
	last = &tables->rows.at[tables->rows.count - 1];
	/* Rows that differed only in their inlined calls are one here. */
	if (last->line == line && (!line || jit_str__equal(last->file, file)))
		return 0;
	if (last->offset == offset)
		tables->rows.count--;
	return jit_array__push(&tables->rows, row);
}

/* The code needs lines, but no tree of inlined calls: the callchains have those. */
static int add_rows(const struct builder *builder, const struct symbol *symbol,
		    const struct piece *piece, struct jit_tables *tables)
{
	const struct jit_resolution *resolution = builder->resolution;
	const struct jit_frames *frames = &builder->set->frames;
	const struct jit_copied *copied;
	uint64_t offset;
	int err;

	if (piece->frame != JIT_NONE) {
		const struct jit_frame *frame = &frames->list.at[piece->frame];

		return add_row(tables, resolution->positions.at[piece->frame] - symbol->vaddr,
			       frame->line ? jit_frames__text(frames, frame->file) : jit_str(""),
			       frame->line);
	}
	copied = &resolution->copied.at[piece->copied];
	offset = copied->vaddr - symbol->vaddr;
	err = add_row(tables, offset, jit_str(""), 0);
	jit_array__for_each(row, &copied->logged->tables.rows) {
		if (!err)
			err = add_row(tables, offset + row->offset, row->file, row->line);
	}
	return err;
}

static int add_symbols(struct builder *builder, struct jit_elf *elf)
{
	const struct jit_function *functions = builder->set->frames.functions.at;
	struct jit_tables tables = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < builder->symbols.count && !err; i++) {
		const struct symbol *symbol = &builder->symbols.at[i];
		const struct piece *pieces = &builder->pieces.at[symbol->first];
		struct jit_elf_function function = {
			.vaddr = symbol->vaddr,
			.size = symbol->size,
			.bytes = builder->code.data + (symbol->vaddr - JIT_IMAGE_CODE_AT),
			.tables = &tables,
		};

		tables.rows.count = 0;
		for (uint32_t k = 0; k < symbol->count && !err; k++)
			err = add_rows(builder, symbol, &pieces[k], &tables);
		if (!err)
			err = jit_symbol_names__of_function(&builder->names,
							    &functions[pieces->function],
							    &function.name);
		if (!err)
			err = jit_elf__add(elf, &function);
	}
	jit_tables__free(&tables);
	return err;
}

static int list_rows(const struct jit_resolution *resolution, struct jit_resolved *resolved)
{
	int err = 0;

	for (uint32_t i = 0; i < resolution->positions.count && !err; i++) {
		struct jit_resolved_row row = { resolution->positions.at[i], i, JIT_STACK_WHOLE };

		for (enum jit_stack_end end = JIT_STACK_CUT; end < JIT_STACK_ENDS; end++) {
			if (resolution->marks[end] == i)
				row.end = end;
		}
		if (row.vaddr)
			err = jit_array__push(&resolved->rows, row);
	}
	jit_array__for_each(spot, &resolution->spots) {
		struct jit_resolved_row row = {
			resolution->copied.at[spot->copied].vaddr + spot->offset, spot->frame,
			JIT_STACK_WHOLE,
		};

		if (!err)
			err = jit_array__push(&resolved->rows, row);
	}
	return err ? err : jit_array__sort(&resolved->rows, vaddr);
}

static int add_section(struct builder *builder, struct jit_buf *section)
{
	const struct jit_recording *recording = &builder->resolution->stacks.analysis->recording;
	const struct jit_resolved none = { 0 };
	struct jit_resolved resolved = { 0 };
	int err = list_rows(builder->resolution, &resolved);

	jit_array__for_each(attr, &recording->attrs) {
		if (!err)
			err = jit_array__push(&resolved.events,
					      jit_resolved__event(&none, recording, attr));
	}
	if (!err)
		err = jit_resolution__count_compiled(builder->resolution, &resolved);
	if (!err)
		err = jit_resolution__name_threads(builder->resolution, &resolved);
	if (!err)
		err = jit_resolved__write(&resolved, &builder->set->frames, section);
	jit_resolved__free(&resolved);
	return err;
}

static struct jit_target choose_target(const struct jit_resolution *resolution)
{
	const struct jit_recording *recording = &resolution->stacks.analysis->recording;

	if (resolution->copied.count)
		return resolution->copied.at->logged->code->source->target;
	return jit_target__by_name(jit_recording__text(recording, JIT_FEATURE_ARCH),
				   recording->swap);
}

static int fill(struct builder *builder, int fd, struct jit_digest *build_id)
{
	struct jit_elf elf;
	int err;

	jit_elf__init(&elf, fd, choose_target(builder->resolution));
	builder->arch = jit_arch__by_machine(elf.target.machine);
	builder->linker = (struct jit_linker){
		.arch = builder->arch, .find = find_callee, .context = builder,
		.mode = JIT_LINK_AIMED,
	};
	err = list_pieces(builder);
	if (!err)
		err = lay_out(builder);
	if (!err)
		err = link_code(builder);
	if (!err)
		err = add_symbols(builder, &elf);
	if (!err)
		err = jit_linker__finish(&builder->linker, &elf);
	if (!err)
		err = add_section(builder, &elf.resolved);
	if (!err)
		err = jit_elf__finish(&elf);
	*build_id = elf.build_id;
	jit_elf__free(&elf);
	return err;
}

/* perf diff matches images by file name, so all have one, and each a folder of its own. */
static int publish(struct jit_draft *draft, const char *folder, struct jit_image *image)
{
	struct jit_build_id id = jit_build_id(image->file.build_id.bytes, JIT_BUILD_ID_SIZE);
	char path[PATH_MAX];
	int err = jit_path(path, "%s/%s", folder, id.hex) ? jit_make_folders(path) : -errno;

	if (!err && !jit_path(path, "%s/%s/" JIT_RESOLVED_IMAGE, folder, id.hex))
		err = -errno;
	if (!err)
		err = jit_draft__replace(draft, path);
	if (err)
		return err;
	image->file.path = strdup(path);
	return image->file.path ? 0 : -ENOMEM;
}

int jit_resolved_image__write(struct jit_resolution *resolution, const char *folder,
			      struct jit_image *image, uint32_t *functions, struct jit_diag *diag)
{
	struct jit_locations *set = &resolution->stacks.locations;
	struct builder builder = {
		.resolution = resolution,
		.set = set,
		.names = { .sources = &resolution->stacks.analysis->sources,
			   .frames = &set->frames },
	};
	char real[PATH_MAX];
	struct jit_draft draft;
	int err = jit_images__make_folder(real, folder, diag);

	if (err)
		return err;
	err = jit_draft__open(&draft, real, 0600);
	if (!err)
		err = fill(&builder, draft.fd, &image->file.build_id);
	if (!err)
		err = publish(&draft, real, image);
	/* The marks of cut stacks are symbols too. */
	*functions = jit_sub_capped(builder.symbols.count, JIT_STACK_ENDS - 1);
	jit_draft__close(&draft);
	jit_array__free(&builder.pieces);
	jit_array__free(&builder.symbols);
	jit_buf__free(&builder.code);
	jit_table__free(&builder.copied_by_code);
	jit_symbol_names__free(&builder.names);
	jit_linker__free(&builder.linker);
	if (err)
		return jit_diag__error(diag, err, "cannot write an image in %s: %s", real,
				       strerror(-err));
	return 0;
}
