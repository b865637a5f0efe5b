// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The unwinding record. Readers put its .eh_frame at the code's end, rounded up to 8, and the
 * .eh_frame_hdr after that. The caller's section is elsewhere and may encode its pointers in any
 * way, so each FDE for the code is written anew, with a CIE of its own and 32-bit pc-relative
 * pointers. Personality routines and their data, which only exceptions need, are left out.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "records.h"

enum {
	PE_ABSPTR = 0x00,
	PE_ULEB128 = 0x01,
	PE_UDATA2 = 0x02,
	PE_UDATA4 = 0x03,
	PE_UDATA8 = 0x04,
	PE_SIGNED = 0x08,
	PE_SDATA4 = 0x0b,
	PE_FORMAT = 0x0f,
	PE_PCREL = 0x10,
	PE_DATAREL = 0x30,
};

/* The most that an FDE and its CIE take here, besides the parts that are copied. */
#define FDE_OVERHEAD	64
#define HDR_SIZE	12
#define HDR_ENTRY_SIZE	8

/* Bytes still to be read. Running out is remembered in *@err. */
struct span {
	const uint8_t *at, *end;
	int *err;
};

struct cie {
	uint8_t version, encoding;
	bool has_data;
	char flags[4];		/* the augmentation's letters that have no data */
	struct span factors, program;
};

struct fde {
	struct cie cie;
	struct span program;
	uint32_t offset, size;	/* in the code */
	uint32_t written_at;	/* in the new section */
};

static size_t length(struct span span)
{
	return span.end - span.at;
}

static struct span take(struct span *in, uint64_t size)
{
	struct span part = *in;

	if (size > length(*in)) {
		*in->err = -EINVAL;
		size = length(*in);
	}
	in->at += size;
	part.end = in->at;
	return part;
}

static uint64_t take_number(struct span *in, size_t size)
{
	union { uint8_t u8; uint16_t u16; uint32_t u32; uint64_t u64; } value = { .u64 = 0 };
	struct span part = take(in, size);

	memcpy(&value, part.at, length(part));
	return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static uint64_t extend_sign(uint64_t value, unsigned int bits)
{
	return bits < 64 && value >> (bits - 1) ? value | ~0ULL << bits : value;
}

static uint64_t take_leb(struct span *in, bool is_signed)
{
	uint64_t value = 0, byte;
	unsigned int bits = 0;

	do {
		byte = take_number(in, 1);
		if (bits < 64) {
			value |= (byte & 0x7f) << bits;
			bits += 7;
		}
	} while (byte & 0x80);
	return is_signed ? extend_sign(value, bits) : value;
}

static uint64_t take_encoded(struct span *in, uint8_t encoding)
{
	static const uint8_t sizes[PE_SIGNED] = {
		[PE_ABSPTR] = sizeof(void *), [PE_UDATA2] = 2, [PE_UDATA4] = 4, [PE_UDATA8] = 8,
	};
	uint8_t format = encoding & (PE_SIGNED - 1);
	uint64_t value;

	if (format == PE_ULEB128)
		return take_leb(in, encoding & PE_SIGNED);
	if (!sizes[format]) {
		*in->err = -EINVAL;
		return 0;
	}
	value = take_number(in, sizes[format]);
	return encoding & PE_SIGNED ? extend_sign(value, 8 * sizes[format]) : value;
}

/* A CIE or an FDE, after its length. */
static struct span take_entry(struct span *in)
{
	uint64_t size = take_number(in, 4);

	return take(in, size == UINT32_MAX ? take_number(in, 8) : size);
}

static void read_augmentation(struct cie *cie, struct span letters, struct span data)
{
	size_t nr_flags = 0;

	while (length(letters)) {
		char letter = take_number(&letters, 1);

		if (letter == 'R')
			cie->encoding = take_number(&data, 1);
		else if (letter == 'L')
			take(&data, 1);
		else if (letter == 'P')
			take_encoded(&data, take_number(&data, 1));
		else if (strchr("SBG", letter) && nr_flags < sizeof(cie->flags) - 1)
			cie->flags[nr_flags++] = letter;
		else
			*data.err = -ENOTSUP;
	}
}

static struct cie read_cie(struct span section)
{
	struct span in = take_entry(&section), letters;
	struct cie cie = { .encoding = PE_ABSPTR };

	if (take_number(&in, 4))
		*in.err = -EINVAL;
	cie.version = take_number(&in, 1);
	letters = take(&in, strnlen((const char *)in.at, length(in)));
	take(&in, 1);
	cie.factors = in;
	take_leb(&in, false);
	take_leb(&in, true);
	if (cie.version == 1)
		take(&in, 1);
	else
		take_leb(&in, false);
	cie.factors.end = in.at;
	cie.has_data = length(letters);
	if ((cie.version != 1 && cie.version != 3) ||
	    (cie.has_data && take_number(&letters, 1) != 'z'))
		*in.err = -ENOTSUP;
	else if (cie.has_data)
		read_augmentation(&cie, letters, take(&in, take_leb(&in, false)));
	if ((cie.encoding & ~(PE_FORMAT | PE_PCREL)))
		*in.err = -ENOTSUP;
	cie.program = in;
	return cie;
}

/* Returns whether @in is an FDE that starts in the code. */
static bool read_fde(struct fde *fde, struct span in, const struct jitdump_code *code)
{
	const uint8_t *section = code->eh_frame;
	uint64_t base = code->eh_frame_address ? code->eh_frame_address : (uintptr_t)section;
	size_t at = in.at - section;
	uint64_t distance = take_number(&in, 4), start, size;

	if (distance > at)
		*in.err = -EINVAL;
	if (!distance || *in.err)
		return false;
	fde->cie = read_cie((struct span){ section + at - distance, section + at, in.err });
	start = fde->cie.encoding & PE_PCREL ? base + (in.at - section) : 0;
	start = (uintptr_t)(start + take_encoded(&in, fde->cie.encoding)) - code->address;
	size = take_encoded(&in, fde->cie.encoding);
	if (fde->cie.has_data)
		take(&in, take_leb(&in, false));
	fde->program = in;
	fde->offset = start;
	fde->size = size < code->size - start ? size : code->size - start;
	return !*in.err && start < code->size && size;
}

/* Counts the code's FDEs, and stores them if @fdes is given. Adds up the room that they need. */
static size_t find_fdes(const struct jitdump_code *code, struct fde *fdes, uint64_t *room, int *err)
{
	const uint8_t *section = code->eh_frame;
	struct span in = { section, section + code->eh_frame_size, err };
	size_t count = 0;

	*room = sizeof(struct wire_unwind) + sizeof(uint32_t) + HDR_SIZE + 8;
	while (length(in) && !*err) {
		struct span entry = take_entry(&in);
		struct fde fde;

		if (!length(entry))
			break;
		if (!read_fde(&fde, entry, code))
			continue;
		*room += FDE_OVERHEAD + length(fde.cie.factors) + length(fde.cie.program) +
			 length(fde.program);
		if (fdes)
			fdes[count] = fde;
		count++;
	}
	return count;
}

static char *put_u32(char *out, uint32_t value)
{
	return wire_put(out, &value, sizeof(value));
}

/* Pads the entry at @start with the zeros that are there, which are no-ops, and sets its length. */
static char *end_entry(char *start, char *end)
{
	size_t size = wire_align(end - start, 8);

	put_u32(start, size - sizeof(uint32_t));
	return start + size;
}

/* @code_at is the code's offset from the section. */
static char *put_fde(char *section, char *start, struct fde *fde, uint32_t code_at)
{
	const struct cie *cie = &fde->cie;
	char *out = start + 2 * sizeof(uint32_t), *entry;

	*out++ = cie->version;
	out = stpcpy(stpcpy(out, "zR"), cie->flags) + 1;
	out = wire_put(out, cie->factors.at, length(cie->factors));
	*out++ = 1;
	*out++ = PE_PCREL | PE_SDATA4;
	entry = end_entry(start, wire_put(out, cie->program.at, length(cie->program)));

	fde->written_at = entry - section;
	out = entry + sizeof(uint32_t);
	out = put_u32(out, out - start);
	out = put_u32(out, code_at + fde->offset - (out - section));
	out = put_u32(out, fde->size);
	*out++ = 0;
	return end_entry(entry, wire_put(out, fde->program.at, length(fde->program)));
}

static char *put_hdr(char *section, char *out, const struct fde *fdes, size_t count,
		     uint32_t code_at)
{
	static const char formats[] = {
		1, PE_PCREL | PE_SDATA4, PE_UDATA4, PE_DATAREL | PE_SDATA4,
	};
	uint32_t hdr_at = out - section;

	out = wire_put(out, formats, sizeof(formats));
	out = put_u32(out, section - out);
	out = put_u32(out, count);
	for (size_t i = 0; i < count; i++) {
		out = put_u32(out, code_at + fdes[i].offset - hdr_at);
		out = put_u32(out, fdes[i].written_at - hdr_at);
	}
	return out;
}

static void put_record(struct jitdump_blob *record, const struct jitdump_code *code,
		       struct fde *fdes, size_t count)
{
	struct wire_unwind head = { .hdr_size = HDR_SIZE + count * HDR_ENTRY_SIZE };
	char *section = record->data + sizeof(head), *out = section;
	uint32_t gap = wire_align(code->size, 8);

	for (size_t i = 0; i < count; i++)
		out = put_fde(section, out, &fdes[i], -gap);
	out = put_hdr(section, put_u32(out, 0), fdes, count, -gap);
	head.size = out - section;
	/* Stock perf maps this much more after the code, over any function that is there. */
	if (gap - code->size + head.size <= code->room_after)
		head.mapped_size = head.size;
	wire_put(record->data, &head, sizeof(head));
	record->size = sizeof(head) + head.size;
}

static int by_offset(const void *left, const void *right)
{
	const struct fde *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

int jitdump_unwind__encode(struct jitdump_blob *record, const struct jitdump_code *code)
{
	struct fde *fdes;
	uint64_t room;
	size_t count;
	int err = 0;

	if (!code->eh_frame)
		return -EINVAL;
	count = find_fdes(code, NULL, &room, &err);
	if (err || !count)
		return err;
	if (room > WIRE_MAX_SIZE)
		return -E2BIG;
	fdes = calloc(count, sizeof(*fdes));
	record->data = calloc(1, room);
	if (fdes && record->data) {
		find_fdes(code, fdes, &room, &err);
		qsort(fdes, count, sizeof(*fdes), by_offset);
		put_record(record, code, fdes, count);
	} else {
		err = -ENOMEM;
	}
	free(fdes);
	return err;
}
