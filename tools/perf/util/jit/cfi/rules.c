// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "program.h"
#include "rules.h"

#define MAX_SHORT_ADVANCE	0x3f

void jit_rules__advance(struct jit_buf *out, uint32_t distance)
{
	if (distance > UINT8_MAX) {
		jit_buf__u8(out, DW_CFA_advance_loc4);
		jit_buf__u32(out, distance);
	} else if (distance > MAX_SHORT_ADVANCE) {
		jit_buf__u8(out, DW_CFA_advance_loc1);
		jit_buf__u8(out, distance);
	} else if (distance) {
		jit_buf__u8(out, DW_CFA_advance_loc | distance);
	}
}

static void write_cfa(struct jit_buf *out, const struct jit_arch *arch,
		      const struct jit_frame *frame)
{
	jit_buf__u8(out, DW_CFA_def_cfa);
	jit_buf__uleb(out, jit_arch__dwarf_number(arch, frame->on_fp ? arch->fp : arch->sp));
	jit_buf__uleb(out, frame->base);
}

static void write_slot(struct jit_buf *out, const struct jit_arch *arch, unsigned int column,
		       int32_t slot)
{
	if (slot) {
		jit_buf__u8(out, DW_CFA_offset | column);
		jit_buf__uleb(out, slot / arch->address_size);
	} else {
		jit_buf__u8(out, DW_CFA_same_value);
		jit_buf__uleb(out, column);
	}
}

void jit_rules__write_entry(struct jit_buf *out, const struct jit_arch *arch, struct jit_cie *cie)
{
	struct jit_frame entry = jit_frame__entry(arch);

	*cie = (struct jit_cie){
		.code_align = 1,
		.data_align = -(int64_t)arch->address_size,
		.return_column = arch->dwarf_return,
	};
	write_cfa(out, arch, &entry);
	write_slot(out, arch, arch->dwarf_return, entry.ra_slot);
	write_slot(out, arch, jit_arch__dwarf_number(arch, arch->fp), entry.fp_slot);
}

static void write_change(struct jit_buf *out, const struct jit_arch *arch,
			 const struct jit_frame *from, const struct jit_frame *to)
{
	if (from->on_fp != to->on_fp || from->base != to->base)
		write_cfa(out, arch, to);
	if (from->fp_slot != to->fp_slot)
		write_slot(out, arch, jit_arch__dwarf_number(arch, arch->fp), to->fp_slot);
	if (from->ra_slot != to->ra_slot)
		write_slot(out, arch, arch->dwarf_return, to->ra_slot);
	if (from->ra_is_signed != to->ra_is_signed)
		jit_buf__u8(out, JIT_CFA_NEGATE_RA_STATE);
}

uint32_t jit_rules__write(struct jit_buf *out, const struct jit_arch *arch,
			  const struct jit_frames *frames, uint32_t offset)
{
	struct jit_frame entry = jit_frame__entry(arch);
	const struct jit_frame *current = &entry;

	for (uint32_t written = offset;; offset++) {
		const struct jit_frame *frame = jit_frames__at(frames, offset);

		if (!frame)
			return offset;
		if (frame == current)
			continue;
		jit_rules__advance(out, offset - written);
		write_change(out, arch, current, frame);
		written = offset;
		current = frame;
	}
}
