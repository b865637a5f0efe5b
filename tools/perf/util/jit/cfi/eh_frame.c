// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "eh_frame.h"
#include "frames.h"
#include "program.h"

#define ADDRESS_ENCODING	(DW_EH_PE_pcrel | DW_EH_PE_sdata4)
#define HDR_PREFIX_SIZE		12
#define HDR_ENTRY_SIZE		8
#define FDE_ADDRESS_OFFSET	8
/* A zero length ends the frame. libunwind reads whole words, so it is padded to one. */
#define TERMINATOR_SIZE		8

void jit_eh_frame__init(struct jit_eh_frame *eh, uint16_t elf_machine, bool swap,
			unsigned int address_size)
{
	memset(eh, 0, sizeof(*eh));
	eh->arch = jit_arch__by_machine(elf_machine);
	eh->address_size = address_size;
	eh->frame.swap = swap;
	eh->hdr.swap = swap;
	eh->scratch.swap = swap;
}

static size_t begin_entry(struct jit_buf *out)
{
	size_t start = out->size;

	jit_buf__u32(out, 0);
	return start;
}

static void end_entry(struct jit_buf *out, size_t start, struct jit_cursor program)
{
	jit_buf__bytes(out, program.at, jit_cursor__left(&program));
	jit_buf__align(out, 8);		/* zero is DW_CFA_nop */
	jit_buf__set_u32(out, start, out->size - start - 4);
}

/* Returns the offset of a CIE that says what @cie does, less its exception handling. */
static size_t add_cie(struct jit_eh_frame *eh, const struct jit_cie *cie)
{
	struct jit_buf *out = &eh->frame;
	size_t start = begin_entry(out);

	jit_buf__u32(out, 0);
	jit_buf__u8(out, 1);
	jit_buf__string(out, jit_str(cie->is_signal ? "zRS" : "zR"));
	jit_buf__uleb(out, cie->code_align);
	jit_buf__sleb(out, cie->data_align);
	jit_buf__u8(out, cie->return_column);
	jit_buf__uleb(out, 1);
	jit_buf__u8(out, ADDRESS_ENCODING);
	end_entry(out, start, cie->program);
	if (out->failed)
		return 0;

	for (size_t i = 0; i < jit_min(eh->cie_count, JIT_COUNT(eh->cies)); i++) {
		if (!memcmp(out->data + eh->cies[i], out->data + start, out->size - start)) {
			out->size = start;
			return eh->cies[i];
		}
	}
	eh->cies[eh->cie_count++ % JIT_COUNT(eh->cies)] = start;
	return start;
}

static void add_fde(struct jit_eh_frame *eh, const struct jit_cie *cie, uint64_t vaddr,
		    uint32_t size, struct jit_cursor program)
{
	struct jit_eh_frame_entry entry = { .vaddr = vaddr };
	struct jit_buf *out = &eh->frame;
	size_t cie_offset;

	/* The table is searched by halves, so its ranges must ascend. */
	if (vaddr < eh->covered)
		return;
	cie_offset = add_cie(eh, cie);
	entry.offset = begin_entry(out);
	jit_buf__u32(out, out->size - cie_offset);
	jit_buf__u32(out, 0);		/* the address, once the frame has one */
	jit_buf__u32(out, size);
	jit_buf__uleb(out, 0);
	end_entry(out, entry.offset, program);
	if (jit_array__push(&eh->entries, entry))
		out->failed = true;
	eh->covered = vaddr + size;
}

/* Returns whether the producer has had its say about @code. */
static bool add_from_producer(struct jit_eh_frame *eh, const struct jit_cfi_code *code)
{
	struct jit_producer_cfi *cfi = &eh->producer;
	size_t before = eh->entries.count;
	uint64_t start;

	if (jit_producer_cfi__read(cfi, code->unwind, eh->address_size)) {
		eh->frame.failed = true;
		return true;
	}
	if (!cfi->is_absolute && !code->unwind_is_own)
		return false;
	if (cfi->declines)
		return code->unwind_is_own;

	start = jit_producer_cfi__code_start(cfi, code->addr, code->size, code->unwind_is_own);
	for (size_t i = jit_producer_cfi__first(cfi, start);
	     i < cfi->fdes.count && cfi->fdes.at[i].start - start < code->size; i++) {
		const struct jit_fde *fde = &cfi->fdes.at[i];
		const struct jit_cie *cie = &cfi->cies.at[fde->cie];
		uint64_t offset = fde->start - start;

		add_fde(eh, cie, code->vaddr + offset, jit_min(fde->size, code->size - offset),
			jit_cfa_program__mend(fde->program, cie, eh->arch, &eh->scratch));
	}
	return eh->entries.count > before;
}

/* An FDE for each unbroken stretch of code whose frame is known. */
static void add_from_instructions(struct jit_eh_frame *eh, const struct jit_cfi_code *code)
{
	struct jit_buf *scratch = &eh->scratch;
	struct jit_shapes frames;

	if (jit_shapes__trace(&frames, eh->arch, code->bytes, code->size))
		eh->frame.failed = true;
	for (uint32_t at = 0; at < frames.size;) {
		struct jit_cfi_writer writer;
		uint32_t start = at;
		struct jit_cie cie;

		if (!jit_shapes__at(&frames, at)) {
			at++;
			continue;
		}
		scratch->size = 0;
		jit_cfi_writer__begin(&writer, eh->arch, &cie, scratch);
		at = jit_shapes__write(&frames, start, &writer);
		add_fde(eh, &cie, code->vaddr + start, at - start,
			jit_cursor(scratch->data, scratch->size, false));
	}
	jit_shapes__free(&frames);
}

/* Returns whether the runtime has had its say about @code. */
static bool add_from_runtime(struct jit_eh_frame *eh, const struct jit_cfi_code *code)
{
	struct jit_buf *program = &eh->scratch;
	struct jit_cie cie;
	int err;

	if (!code->logged)
		return false;
	program->size = 0;
	err = code->logged->source->runtime->write_rules(code->logged, code->tables, &cie, program);
	if (!err)
		add_fde(eh, &cie, code->vaddr, code->size,
			jit_cursor(program->data, program->size, false));
	if (err == -ENOMEM)
		eh->frame.failed = true;
	return err != -ENOTSUP;
}

struct jit_cfi_code jit_cfi_code(const struct jit_code *code, const struct jit_tables *tables,
				 uint64_t vaddr)
{
	const struct jit_runtime *runtime = code->source->runtime;

	return (struct jit_cfi_code){
		.bytes = jit_code__bytes(code),
		.size = code->size,
		.addr = code->addr,
		.vaddr = vaddr,
		.unwind = tables->unwinding,
		.unwind_is_own = tables->unwinding_is_own,
		.logged = runtime && runtime->write_rules ? code : NULL,
		.tables = tables,
	};
}

void jit_eh_frame__add(struct jit_eh_frame *eh, const struct jit_cfi_code *code)
{
	if (add_from_producer(eh, code) || !code->bytes || add_from_runtime(eh, code))
		return;
	if (eh->arch && eh->arch->decode)
		add_from_instructions(eh, code);
}

void jit_eh_frame__add_host(struct jit_eh_frame *eh, const struct jit_host_cfi *host, uint64_t from,
			    uint64_t to)
{
	const struct jit_producer_cfi *cfi = &host->cfi;

	for (size_t i = jit_producer_cfi__first(cfi, from + host->bias); i < cfi->fdes.count; i++) {
		const struct jit_fde *fde = &cfi->fdes.at[i];
		uint64_t vaddr = fde->start - host->bias;

		if (vaddr >= to)
			break;
		add_fde(eh, &cfi->cies.at[fde->cie], vaddr, jit_min(fde->size, to - vaddr),
			fde->program);
	}
}

static size_t hdr_size(const struct jit_eh_frame *eh)
{
	return jit_round_up(HDR_PREFIX_SIZE + (size_t)eh->entries.count * HDR_ENTRY_SIZE, 8);
}

size_t jit_eh_frame__size(const struct jit_eh_frame *eh)
{
	if (eh->hdr.size)
		return eh->hdr.size + eh->frame.size;
	return eh->entries.count ? hdr_size(eh) + eh->frame.size + TERMINATOR_SIZE : 0;
}

int jit_eh_frame__finish(struct jit_eh_frame *eh, uint64_t vaddr)
{
	struct jit_buf *hdr = &eh->hdr;
	size_t frame_at = hdr_size(eh);

	jit_buf__u8(hdr, 1);
	jit_buf__u8(hdr, ADDRESS_ENCODING);
	jit_buf__u8(hdr, DW_EH_PE_udata4);
	jit_buf__u8(hdr, DW_EH_PE_datarel | DW_EH_PE_sdata4);
	jit_buf__u32(hdr, frame_at - hdr->size);
	jit_buf__u32(hdr, eh->entries.count);
	jit_array__for_each(entry, &eh->entries) {
		size_t field = entry->offset + FDE_ADDRESS_OFFSET;

		jit_buf__u32(hdr, entry->vaddr - vaddr);
		jit_buf__u32(hdr, frame_at + entry->offset);
		jit_buf__set_u32(&eh->frame, field, entry->vaddr - (vaddr + frame_at + field));
	}
	jit_buf__align(hdr, 8);
	jit_buf__zeros(&eh->frame, TERMINATOR_SIZE);
	return hdr->failed || eh->frame.failed || eh->scratch.failed ? -ENOMEM : 0;
}

void jit_eh_frame__free(struct jit_eh_frame *eh)
{
	jit_buf__free(&eh->frame);
	jit_buf__free(&eh->hdr);
	jit_buf__free(&eh->scratch);
	jit_array__free(&eh->entries);
	jit_producer_cfi__free(&eh->producer);
}
