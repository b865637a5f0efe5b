// SPDX-License-Identifier: GPL-2.0
/* jit_write_elf(): perf's interface for an image of one function. */
#include "../logs/dump.h"
#include "genelf.h"

/* The interface gives no size for the rows, so each is trusted to end. */
static int read_rows(struct jit_tables *tables, const char *rows, int count, uint64_t code_addr)
{
	struct jit_wire_row wire = { .file = jit_str("") };
	int err = 0;

	for (int i = 0; rows && i < count && !err; i++) {
		size_t size = JIT_WIRE_ROW_SIZE + strlen(rows + JIT_WIRE_ROW_SIZE) + 1;
		struct jit_cursor in = jit_cursor(rows, size, false);

		jit_wire__row(&in, &wire);
		err = jit_array__push(&tables->rows, jit_row__from_wire(&wire, code_addr));
		rows += size;
	}
	return err;
}

static int add_unwinding(struct jit_elf *elf, struct jit_elf_function function, uint64_t code_addr,
			 const void *data, uint64_t header_size, uint64_t size)
{
	struct jit_cfi_code code = {
		.bytes = function.bytes, .size = function.size, .addr = code_addr,
		.vaddr = function.vaddr, .unwind_is_own = true,
	};
	struct jit_buf body = { 0 };
	int err;

	jit_buf__u64(&body, size);
	jit_buf__u64(&body, header_size);
	jit_buf__u64(&body, size);
	jit_buf__bytes(&body, data, size);
	code.unwind = jit_cursor(body.data, body.size, false);
	jit_eh_frame__add(&elf->unwind, &code);
	elf->unwind_vaddr = jit_round_up(elf->code_end, sizeof(uint64_t));
	err = body.failed ? -ENOMEM : jit_eh_frame__finish(&elf->unwind, elf->unwind_vaddr);
	jit_buf__free(&body);
	return err;
}

int jit_write_elf(int fd, uint64_t code_addr, const char *sym, const void *code, int csize,
		  void *debug, int nr_debug_entries, void *unwinding, uint64_t unwinding_header_size,
		  uint64_t unwinding_size)
{
	struct jit_tables tables = { 0 };
	struct jit_elf_function function = {
		jit_str(sym), JIT_IMAGE_HEADERS_END, csize, code, &tables,
	};
	struct jit_elf elf;
	int err;

	if (csize < 0)
		return -1;
	jit_elf__init(&elf, fd, jit_target__by_name(jit_str(""), false));
	err = read_rows(&tables, debug, nr_debug_entries, code_addr);
	if (!err)
		err = jit_tables__tidy(&tables, csize);
	if (!err)
		err = jit_elf__add(&elf, &function);
	if (!err && unwinding)
		err = add_unwinding(&elf, function, code_addr, unwinding, unwinding_header_size,
				    unwinding_size);
	if (!err)
		err = jit_elf__finish(&elf);
	jit_elf__free(&elf);
	jit_tables__free(&tables);
	return err ? -1 : 0;
}
