// SPDX-License-Identifier: GPL-2.0
#include "unwind.h"

#include <dwarf.h>

#define MAX_OPERANDS 16
#define MAX_STACK_SIZE (8 << 20)
/* A frame pointer further than this from the stack pointer is taken to be some other value. */
#define MAX_FRAME_SIZE 65536
/* Above these bits arm64 may keep a signature in a return address. */
#define ARM64_ADDRESS_MASK ((1ULL << 48) - 1)

struct expression {
	struct jit_unwind *unwind;
	uint64_t cfa, values[MAX_OPERANDS];
	unsigned int count;
};

static int column(const struct jit_unwind *unwind, unsigned int perf_register)
{
	return jit_arch__dwarf_number(unwind->arch, perf_register);
}

static bool get_register(const struct jit_unwind *unwind, uint64_t number, uint64_t *value)
{
	if (number >= JIT_UNWIND_COLUMNS || !(unwind->known >> number & 1))
		return false;
	*value = unwind->registers[number];
	return true;
}

static void set_register(struct jit_unwind *unwind, uint64_t number, uint64_t value)
{
	if (number >= JIT_UNWIND_COLUMNS)
		return;
	unwind->registers[number] = value;
	unwind->known |= 1ULL << number;
}

static bool read_word(struct jit_unwind *unwind, uint64_t address, uint64_t *value)
{
	struct jit_cursor in = unwind->stack;

	jit_cursor__take(&in, address - unwind->stack_start);
	*value = unwind->arch->address_size == 8 ? jit_cursor__u64(&in) : jit_cursor__u32(&in);
	if (!jit_cursor__ok(&in) && address - unwind->stack_start < MAX_STACK_SIZE)
		unwind->end = JIT_STACK_CUT;
	return jit_cursor__ok(&in);
}

bool jit_unwind__start(struct jit_unwind *unwind, const struct jit_arch *arch,
		       const struct jit_sample *sample)
{
	uint64_t mask = sample->attr->user_regs, value;

	*unwind = (struct jit_unwind){ .arch = arch, .stack = sample->stack };
	if (!arch || !sample->user_abi ||
	    !jit_arch__read_register(arch, mask, sample->user_regs, arch->ip, &unwind->pc) ||
	    !jit_arch__read_register(arch, mask, sample->user_regs, arch->sp, &unwind->stack_start))
		return false;
	for (unsigned int reg = 0; reg < arch->register_count; reg++) {
		if (jit_arch__read_register(arch, mask, sample->user_regs, reg, &value))
			set_register(unwind, column(unwind, reg), value);
	}
	return jit_cursor__left(&sample->stack) > 0;
}

/* Whether @op pushes a value without taking any, and if so which. */
static bool find_operand(const struct expression *state, const Dwarf_Op *op, uint64_t *value)
{
	bool short_form = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		*value = op->atom - DW_OP_lit0;
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		*value = op->number;
	} else if (op->atom == DW_OP_call_frame_cfa) {
		*value = state->cfa;
	} else if (short_form || op->atom == DW_OP_bregx) {
		if (!get_register(state->unwind,
				  short_form ? op->atom - DW_OP_breg0 + 0U : op->number, value))
			return false;
		*value += short_form ? op->number : op->number2;
	} else {
		return false;
	}
	return true;
}

static bool combine(unsigned int atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right & 63;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* The operations that compilers, linkers and signal trampolines use in unwinding rules. */
static bool apply(struct expression *state, const Dwarf_Op *op)
{
	uint64_t *top;

	if (state->count < MAX_OPERANDS && find_operand(state, op, &state->values[state->count])) {
		state->count++;
		return true;
	}
	if (!state->count)
		return false;
	top = &state->values[state->count - 1];
	if (op->atom == DW_OP_deref)
		return read_word(state->unwind, *top, top);
	if (op->atom == DW_OP_plus_uconst)
		return combine(DW_OP_plus, top, op->number);
	if (op->atom == DW_OP_stack_value)
		return true;
	return --state->count && combine(op->atom, top - 1, *top);
}

static bool evaluate(struct jit_unwind *unwind, const Dwarf_Op *ops, size_t count, uint64_t cfa,
		     uint64_t *value)
{
	struct expression state = { .unwind = unwind, .cfa = cfa };

	for (size_t i = 0; i < count; i++) {
		if (!apply(&state, &ops[i]))
			return false;
	}
	if (state.count)
		*value = state.values[state.count - 1];
	return state.count > 0;
}

/* Finds what register @number held in the caller. */
static bool restore(struct jit_unwind *unwind, Dwarf_Frame *rules, int number, uint64_t cfa,
		    uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(rules, number, room, &ops, &count))
		return false;
	if (!count)
		return get_register(unwind, number, value);
	if (ops->atom == DW_OP_regx)
		return get_register(unwind, ops->number, value);
	if (!evaluate(unwind, ops, count, cfa, value))
		return false;
	if (ops[count - 1].atom == DW_OP_stack_value)
		return true;
	/* An epilogue's rules may still point to a slot that it has popped. */
	if (*value < unwind->stack_start)
		return get_register(unwind, number, value);
	return read_word(unwind, *value, value);
}

static bool is_outermost(Dwarf_Frame *rules, int return_column)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	/* This is how libdw says that a register is undefined. */
	return !dwarf_frame_register(rules, return_column, room, &ops, &count) && !count && ops;
}

static bool follow_rules(struct jit_unwind *unwind, Dwarf_Frame *rules, struct jit_unwind *caller)
{
	bool is_signal;
	int return_column = dwarf_frame_info(rules, NULL, NULL, &is_signal);
	uint64_t cfa, value;
	Dwarf_Op *ops;
	size_t count;

	unwind->end = is_outermost(rules, return_column) ? JIT_STACK_WHOLE : JIT_STACK_BAD_RULES;
	if (unwind->end == JIT_STACK_WHOLE || dwarf_frame_cfa(rules, &ops, &count) ||
	    !evaluate(unwind, ops, count, 0, &cfa) ||
	    !restore(unwind, rules, return_column, cfa, &caller->pc))
		return false;
	if (!caller->pc) {
		unwind->end = JIT_STACK_WHOLE;
		return false;
	}
	caller->pc -= !is_signal;
	for (unsigned int i = 0; i < jit_min(unwind->arch->dwarf_count, JIT_UNWIND_COLUMNS); i++) {
		if (restore(unwind, rules, i, cfa, &value))
			set_register(caller, i, value);
	}
	set_register(caller, column(unwind, unwind->arch->sp), cfa);
	unwind->end = JIT_STACK_BAD_RULES;
	return true;
}

/* Both of perf's unwinders try this where they find no rules. */
static bool follow_frame_pointer(struct jit_unwind *unwind, struct jit_unwind *caller)
{
	int fp_column = column(unwind, unwind->arch->fp);
	int sp_column = column(unwind, unwind->arch->sp);
	unsigned int word = unwind->arch->address_size;
	uint64_t fp, sp, saved;

	unwind->end = JIT_STACK_NO_RULES;
	if (!get_register(unwind, fp_column, &fp) || !get_register(unwind, sp_column, &sp) ||
	    fp - sp > MAX_FRAME_SIZE || !read_word(unwind, fp, &saved) ||
	    !read_word(unwind, fp + word, &caller->pc))
		return false;
	caller->pc--;
	set_register(caller, fp_column, saved);
	set_register(caller, sp_column, fp + 2ULL * word);
	return true;
}

bool jit_unwind__step(struct jit_unwind *unwind, Dwarf_Frame *rules)
{
	struct jit_unwind caller = *unwind;

	caller.known = 0;
	if (!(rules ? follow_rules(unwind, rules, &caller) : follow_frame_pointer(unwind, &caller)))
		return false;
	if (unwind->arch == &jit_arch_arm64)
		caller.pc &= ARM64_ADDRESS_MASK;
	caller.end = unwind->end;
	*unwind = caller;
	return true;
}
