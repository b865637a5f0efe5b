// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "producer.h"
#include "program.h"

#define FORMAT_MASK	0x0f
/* A CIE is written again to be compared for each of its FDEs. Real ones have a few bytes. */
#define MAX_CIE_PROGRAM	256
/* Stands in for the address of a frame that is placed by its code. */
#define NOMINAL_ADDRESS	(1ULL << 62)

struct frame {
	struct jit_cursor bytes;
	uint64_t address;
	bool has_address;
	unsigned int address_size;
};

static uint64_t read_encoded(struct jit_cursor *in, uint8_t encoding, unsigned int address_size)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return address_size == 4 ? jit_cursor__u32(in) : jit_cursor__u64(in);
	case DW_EH_PE_uleb128:
		return jit_cursor__uleb(in);
	case DW_EH_PE_sleb128:
		return jit_cursor__sleb(in);
	case DW_EH_PE_udata2:
		return jit_cursor__u16(in);
	case DW_EH_PE_sdata2:
		return (int16_t)jit_cursor__u16(in);
	case DW_EH_PE_udata4:
		return jit_cursor__u32(in);
	case DW_EH_PE_sdata4:
		return (int32_t)jit_cursor__u32(in);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return jit_cursor__u64(in);
	default:
		jit_cursor__fail(in);
		return 0;
	}
}

static bool is_absolute(uint8_t encoding)
{
	return !(encoding & ~FORMAT_MASK);
}

static bool starts_with_cie(struct jit_cursor in)
{
	uint32_t length = jit_cursor__u32(&in);

	return length > 4 && length <= jit_cursor__left(&in) && !jit_cursor__u32(&in);
}

/*
 * The specification puts the header first, and JITLink follows it, giving the frame's address
 * there. V8 and Python put the frame first, because that is what perf has always read.
 */
static struct frame find_frame(struct jit_cursor record, unsigned int address_size)
{
	struct frame frame = { .address = NOMINAL_ADDRESS, .address_size = address_size };
	uint64_t size = jit_cursor__u64(&record);
	uint64_t hdr_size = jit_cursor__u64(&record);
	struct jit_cursor data, hdr;
	uint8_t version, encoding;

	jit_cursor__u64(&record);	/* the mapped size */
	data = jit_cursor__items(&record, size, 1);
	if (hdr_size > size)
		jit_cursor__fail(&data);
	if (starts_with_cie(data)) {
		frame.bytes = jit_cursor__items(&data, size - hdr_size, 1);
		return frame;
	}

	hdr = jit_cursor__items(&data, hdr_size, 1);
	version = jit_cursor__u8(&hdr);
	encoding = jit_cursor__u8(&hdr);
	jit_cursor__u16(&hdr);		/* the search table's encodings */
	frame.has_address = is_absolute(encoding);
	if (frame.has_address)
		frame.address = read_encoded(&hdr, encoding, address_size);
	else
		frame.address += hdr_size;
	if (version != 1 || !jit_cursor__ok(&hdr))
		jit_cursor__fail(&data);
	frame.bytes = data;
	return frame;
}

static bool read_augmentation(struct jit_cursor *in, struct jit_str letters, struct jit_cie *cie,
			      unsigned int address_size)
{
	uint64_t size = jit_cursor__uleb(in);
	struct jit_cursor data = jit_cursor__items(in, size, 1);

	for (size_t i = 1; i < letters.size; i++) {
		switch (letters.data[i]) {
		case 'R':
			cie->encoding = jit_cursor__u8(&data);
			break;
		case 'L':
			jit_cursor__u8(&data);
			break;
		case 'P':
			read_encoded(&data, jit_cursor__u8(&data), address_size);
			break;
		case 'S':
			cie->is_signal = true;
			break;
		case 'B':	/* arm64's signing key and memory tags matter only to exceptions */
		case 'G':
			break;
		default:
			return false;
		}
	}
	return letters.data[0] == 'z' && jit_cursor__ok(&data);
}

static bool read_cie(struct jit_cursor in, struct jit_cie *cie, unsigned int address_size)
{
	uint8_t version = jit_cursor__u8(&in);
	struct jit_str letters = jit_cursor__string(&in);
	uint64_t column;

	cie->code_align = jit_cursor__uleb(&in);
	cie->data_align = jit_cursor__sleb(&in);
	column = version == 1 ? jit_cursor__u8(&in) : jit_cursor__uleb(&in);
	cie->return_column = column;
	cie->has_augmentation = letters.size;
	if (letters.size && !read_augmentation(&in, letters, cie, address_size))
		return false;
	cie->program = in;
	return (version == 1 || version == 3) && column <= UINT8_MAX && cie->code_align &&
	       jit_cursor__left(&in) <= MAX_CIE_PROGRAM && jit_cfa_program__is_sound(in);
}

static int add_fde(struct jit_producer_cfi *cfi, const struct frame *frame, struct jit_cursor in,
		   uint64_t cie_offset)
{
	uint64_t field = frame->address + (in.at - frame->bytes.at);
	size_t found = jit_array__count_up_to(&cfi->cies, offset, cie_offset);
	struct jit_fde fde = { .cie = found - 1 };
	const struct jit_cie *cie;

	if (!found || cfi->cies.at[fde.cie].offset != cie_offset)
		return 0;
	cie = &cfi->cies.at[fde.cie];
	fde.start = read_encoded(&in, cie->encoding, frame->address_size);
	fde.size = read_encoded(&in, cie->encoding, frame->address_size);
	if (cie->has_augmentation)
		jit_cursor__take(&in, jit_cursor__uleb(&in));
	fde.program = in;
	if (!fde.size || !jit_cfa_program__is_sound(in))
		return 0;

	if (is_absolute(cie->encoding)) {
		cfi->is_absolute = true;
	} else if ((cie->encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel) {
		/* With 32-bit addresses, a distance backwards may be written without a sign. */
		fde.start = field + (frame->address_size == 4 ? (uint64_t)(int32_t)fde.start :
								fde.start);
	} else {
		return 0;
	}
	return jit_array__push(&cfi->fdes, fde);
}

static int read_entries(struct jit_producer_cfi *cfi, const struct frame *frame)
{
	struct jit_cursor in = frame->bytes;
	bool has_fde = false;
	int err = 0;

	while (!err) {
		struct jit_cie cie = { .offset = in.at - frame->bytes.at };
		uint32_t length = jit_cursor__u32(&in);
		struct jit_cursor entry = jit_cursor__items(&in, length, 1);
		uint32_t back = jit_cursor__u32(&entry);

		if (!jit_cursor__ok(&entry)) {
			cfi->declines = cfi->cies.count && !has_fde && !length;
			break;
		}
		has_fde |= back != 0;
		if (back)
			err = add_fde(cfi, frame, entry, cie.offset + 4 - back);
		else if (read_cie(entry, &cie, frame->address_size))
			err = jit_array__push(&cfi->cies, cie);
	}
	return err;
}

int jit_producer_cfi__read(struct jit_producer_cfi *cfi, struct jit_cursor record,
			   unsigned int address_size)
{
	struct frame frame;

	if (record.at == cfi->record.at && record.end == cfi->record.end)
		return 0;
	cfi->record = record;
	cfi->cies.count = 0;
	cfi->fdes.count = 0;
	cfi->is_absolute = false;
	cfi->declines = false;
	if (record.at == record.end)
		return 0;
	frame = find_frame(record, address_size);
	cfi->is_absolute = frame.has_address;
	return read_entries(cfi, &frame) ? -ENOMEM : jit_array__sort(&cfi->fdes, start);
}

int jit_producer_cfi__read_section(struct jit_producer_cfi *cfi, struct jit_cursor bytes,
				   uint64_t address, unsigned int address_size)
{
	struct frame frame = { bytes, address, true, address_size };

	cfi->is_absolute = true;
	return read_entries(cfi, &frame) ? -ENOMEM : jit_array__sort(&cfi->fdes, start);
}

uint64_t jit_producer_cfi__code_start(const struct jit_producer_cfi *cfi, uint64_t addr,
				      uint32_t size, bool is_own)
{
	if (cfi->is_absolute)
		return addr;
	/* A lone FDE of just the code's size is the code's, wherever its frame was meant to be. */
	if (is_own && cfi->fdes.count == 1 && cfi->fdes.at[0].size == size)
		return cfi->fdes.at[0].start;
	/* perf has always put the frame at the first multiple of 8 after the code. */
	return NOMINAL_ADDRESS - jit_round_up(size, 8);
}

void jit_producer_cfi__free(struct jit_producer_cfi *cfi)
{
	jit_array__free(&cfi->cies);
	jit_array__free(&cfi->fdes);
}
