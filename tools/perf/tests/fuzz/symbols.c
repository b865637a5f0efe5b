// SPDX-License-Identifier: GPL-2.0
/* Fuzzes the reading of an ELF file: its symbols, lines, inlined calls and unwinding rules. */
#include "../../util/jit/stacks/functions.h"
#include "../../util/jit/stacks/unwind.h"
#include "target.h"

#define MAX_SYMBOLS 16
#define STACK_AT 0x10000

/* Every register points into the file itself, which stands in for a stack. */
static void step(Dwarf_Frame *frame, struct jit_cursor stack)
{
	struct jit_rules *rules = jit_rules__new(frame, &jit_arch_x86_64);
	struct jit_unwind unwind = {
		.arch = &jit_arch_x86_64,
		.stack = stack,
		.stack_start = STACK_AT,
		.known = UINT64_MAX,
	};

	REQUIRE(rules);
	for (size_t i = 0; i < JIT_COUNT(unwind.registers); i++)
		unwind.registers[i] = STACK_AT + 8 * i;
	jit_unwind__step(&unwind, rules);
	REQUIRE(unwind.end < JIT_STACK_ENDS);
	jit_rules__delete(rules);
}

static void visit(struct jit_dso *dso, struct jit_frames *frames, uint64_t address,
		  struct jit_cursor stack)
{
	const struct jit_symbol *symbol = jit_symtab__find(&dso->symtab, address);
	Dwarf_Frame *frame = jit_dso__rules(dso, address);
	struct jit_calls calls = { 0 };
	uint32_t id;

	REQUIRE(!symbol || (symbol->start <= address && address < symbol->end));
	REQUIRE(!symbol || !jit_functions__native(frames, dso, symbol, &id));
	REQUIRE(!jit_dso__calls(dso, address, JIT_WANT_LINES | JIT_WANT_INLINES, &calls));
	REQUIRE(calls.list.count && !calls.list.at[calls.list.count - 1].function);
	jit_array__free(&calls.list);
	if (frame)
		step(frame, stack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char path[] = "./fuzzed.so";

	elf_version(EV_CURRENT);
	for (int is_image = 0; is_image < 2 && size; is_image++) {
		struct jit_dso dso = { .path = path, .is_image = is_image };
		struct jit_frames frames = { 0 };
		char *copy = malloc(size);
		Elf *elf;

		REQUIRE(copy);
		elf = elf_memory(memcpy(copy, data, size), size);
		if (elf_kind(elf) == ELF_K_ELF)
			REQUIRE(!jit_dso__load(&dso, elf));
		else
			elf_end(elf);
		for (uint32_t i = 0; i < jit_min(dso.symtab.symbols.count, MAX_SYMBOLS); i++) {
			const struct jit_symbol *symbol = &dso.symtab.symbols.at[i];

			for (uint64_t at = 0; at < 16; at += 5)
				visit(&dso, &frames, symbol->start + at,
				      jit_cursor(data, size, false));
		}
		jit_frames__free(&frames);
		jit_dso__unload(&dso);
		free(copy);
	}
	return 0;
}
