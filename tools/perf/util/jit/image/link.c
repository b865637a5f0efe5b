// SPDX-License-Identifier: GPL-2.0
#include "link.h"

#include "../cfi/insn.h"

#define NO_FUNCTION "[no function]"
/* The name of a label that only keeps others away from the target of an unknown call. */
#define NAMELESS (JIT_NONE - 1)
/* Every processor's branches can reach a multiple of this. */
#define STUB_ALIGN 4

/* The code that is being linked. */
struct piece {
	const uint8_t *bytes;
	uint8_t *copy;		/* once a byte has changed */
	uint32_t size;
	uint64_t addr, vaddr;
	uint32_t decoded;	/* an instruction starts here */
};

int jit_linker__reserve(struct jit_linker *linker, uint64_t vaddr, uint64_t size)
{
	struct jit_link_span span = { vaddr, vaddr + size };

	linker->last_stub = jit_round_up(span.end, STUB_ALIGN);
	return jit_array__push(&linker->spans, span);
}

static bool is_in_a_symbol(const struct jit_linker *linker, uint64_t vaddr)
{
	size_t before;

	if (!linker->spans.count || vaddr >= linker->spans.at[linker->spans.count - 1].end)
		return false;
	before = jit_array__count_up_to(&linker->spans, start, vaddr);
	return before && vaddr < linker->spans.at[before - 1].end;
}

static int add_label(struct jit_linker *linker, uint64_t vaddr, uint32_t name)
{
	struct jit_link_label label = { vaddr, name };

	if (name != NAMELESS && jit_array__push(&linker->labels, label))
		return -ENOMEM;
	return jit_table__set(&linker->label_by_vaddr, vaddr, name);
}

/* Gives the @vaddr of a label with @name, past all code. Calls of one callee share it. */
static int find_stub(struct jit_linker *linker, uint32_t name, uint64_t *vaddr)
{
	uint64_t end = linker->spans.at[linker->spans.count - 1].end;
	uint32_t known = jit_table__get(&linker->stub_by_name, name);

	if (known != JIT_NONE) {
		*vaddr = end + known;
		return 0;
	}
	do {
		linker->last_stub += STUB_ALIGN;
	} while (jit_table__get(&linker->label_by_vaddr, linker->last_stub) != JIT_NONE);
	*vaddr = linker->last_stub;
	if (add_label(linker, *vaddr, name))
		return -ENOMEM;
	return jit_table__set(&linker->stub_by_name, name, *vaddr - end);
}

/*
 * Branches are found by their opcode bytes alone, which is fast, and a label too many does no harm.
 * But before bytes are changed, the code is decoded up to them, as a disassembler would do.
 */
static bool is_instruction(const struct jit_arch *arch, struct piece *piece,
			   const struct jit_branch *branch)
{
	uint32_t end = branch->offset + branch->size, start = piece->decoded;
	struct jit_insn insn = { 0 };

	while (piece->decoded < end) {
		start = piece->decoded;
		memset(&insn, 0, sizeof(insn));
		arch->decode(piece->bytes, piece->size, start, &insn);
		piece->decoded += jit_max(insn.size, 1);
	}
	if (piece->decoded != end)
		return false;
	/* One prefix may come before it. The decoder cuts the first call of V8's baseline in two. */
	return start == branch->offset + 1 ||
	       (insn.flow != JIT_FLOW_NEXT && branch->offset - start <= 1);
}

static int aim(struct jit_linker *linker, struct piece *piece, struct jit_branch branch,
	       uint64_t vaddr)
{
	if (!piece->copy) {
		piece->copy = malloc(piece->size);
		if (!piece->copy || jit_array__push(&linker->copies, piece->copy)) {
			free(piece->copy);
			piece->copy = NULL;
			return -ENOMEM;
		}
		memcpy(piece->copy, piece->bytes, piece->size);
	}
	branch.target = vaddr - piece->vaddr;
	linker->arch->aim_branch(piece->copy, &branch);
	return 0;
}

static int link_branch(struct jit_linker *linker, struct piece *piece,
		       const struct jit_branch *branch)
{
	uint64_t lands = piece->vaddr + branch->target;
	struct jit_callee callee = { 0 };
	uint32_t name = NAMELESS, there;
	bool has_room = false;

	linker->find(linker->context, piece->addr + branch->target, &callee);
	if (callee.vaddr && callee.vaddr == lands)
		return 0;
	if (callee.name.size && jit_intern__add(&linker->names, callee.name, &name) < 0)
		return -ENOMEM;
	if (!is_in_a_symbol(linker, lands)) {
		there = jit_table__get(&linker->label_by_vaddr, lands);
		if (there == name)
			return 0;
		has_room = there == JIT_NONE;
	}

	if (linker->mode == JIT_LINK_LABELS || (has_room && linker->mode == JIT_LINK_MIXED) ||
	    !is_instruction(linker->arch, piece, branch))
		return has_room ? add_label(linker, lands, name) : 0;
	if (!callee.vaddr && find_stub(linker, name, &callee.vaddr))
		return -ENOMEM;
	return aim(linker, piece, *branch, callee.vaddr);
}

int jit_linker__link(struct jit_linker *linker, const uint8_t **bytes, uint32_t size, uint64_t addr,
		     uint64_t vaddr)
{
	struct piece piece = { .bytes = *bytes, .size = size, .addr = addr, .vaddr = vaddr };
	const struct jit_arch *arch = linker->arch;
	struct jit_branch branch = { 0 };
	int err = 0;

	if (!arch || !arch->find_branch || !*bytes)
		return 0;
	for (; !err && arch->find_branch(piece.bytes, size, &branch); branch.offset++) {
		if (branch.target < 0 || branch.target >= size)
			err = link_branch(linker, &piece, &branch);
	}
	if (piece.copy)
		*bytes = piece.copy;
	return err;
}

/* Ends the reach of the symbol before @vaddr, unless another one begins there. */
static void add_fence(const struct jit_linker *linker, struct jit_elf *elf, uint32_t name,
		      uint64_t vaddr)
{
	if (jit_table__get(&linker->label_by_vaddr, vaddr) >= NAMELESS)
		jit_elf__add_label(elf, name, vaddr);
}

int jit_linker__finish(struct jit_linker *linker, struct jit_elf *elf)
{
	const struct jit_link_span *end = linker->spans.at + linker->spans.count;
	struct jit_table offsets = { 0 };
	uint32_t fence;
	int err = 0;

	if (!elf->written_end)
		return 0;
	fence = jit_elf__add_name(elf, jit_str(NO_FUNCTION));
	/* A target before all symbols would be labelled with the first. */
	add_fence(linker, elf, fence, 0);
	jit_array__for_each(span, &linker->spans) {
		if (span + 1 == end || span[1].start != span->end)
			add_fence(linker, elf, fence, span->end);
	}
	for (uint32_t i = 0; i < linker->labels.count && !err; i++) {
		const struct jit_link_label *label = &linker->labels.at[i];
		uint32_t offset = jit_table__get(&offsets, label->name);

		if (offset == JIT_NONE) {
			offset = jit_elf__add_name(elf, jit_intern__text(&linker->names, label->name));
			err = jit_table__set(&offsets, label->name, offset);
		}
		jit_elf__add_label(elf, offset, label->vaddr);
		if (!is_in_a_symbol(linker, label->vaddr + 1))
			add_fence(linker, elf, fence, label->vaddr + 1);
	}
	jit_table__free(&offsets);
	return err;
}

void jit_linker__free(struct jit_linker *linker)
{
	jit_array__for_each(copy, &linker->copies)
		free(*copy);
	jit_array__free(&linker->copies);
	jit_array__free(&linker->spans);
	jit_array__free(&linker->labels);
	jit_intern__free(&linker->names);
	jit_table__free(&linker->label_by_vaddr);
	jit_table__free(&linker->stub_by_name);
}
