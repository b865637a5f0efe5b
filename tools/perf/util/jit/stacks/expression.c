// SPDX-License-Identifier: GPL-2.0
#include "expression.h"

#include <dwarf.h>

#define MAX_OPERANDS 16
/* A branch is an opcode and two bytes of distance. */
#define BRANCH_SIZE 3

struct machine {
	struct jit_unwind *unwind;
	uint64_t cfa, values[MAX_OPERANDS];
	unsigned int count;
};

/* Whether @op pushes a value without taking any, and if so which. */
static bool find_operand(const struct machine *machine, const Dwarf_Op *op, uint64_t *value)
{
	uint64_t depth = op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_call_frame_cfa:
		*value = machine->cfa;
		return true;
	case DW_OP_reg0 ... DW_OP_reg31:
		return jit_unwind__register(machine->unwind, op->atom - DW_OP_reg0, value);
	case DW_OP_regx:
		return jit_unwind__register(machine->unwind, op->number, value);
	case DW_OP_breg0 ... DW_OP_breg31:
		if (!jit_unwind__register(machine->unwind, op->atom - DW_OP_breg0, value))
			return false;
		*value += op->number;
		return true;
	case DW_OP_bregx:
		if (!jit_unwind__register(machine->unwind, op->number, value))
			return false;
		*value += op->number2;
		return true;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		if (depth >= machine->count)
			return false;
		*value = machine->values[machine->count - 1 - depth];
		return true;
	default:
		return false;
	}
}

static bool compare(unsigned int atom, int64_t left, int64_t right)
{
	if (left == right)
		return atom == DW_OP_eq || atom == DW_OP_ge || atom == DW_OP_le;
	if (left < right)
		return atom == DW_OP_ne || atom == DW_OP_lt || atom == DW_OP_le;
	return atom == DW_OP_ne || atom == DW_OP_gt || atom == DW_OP_ge;
}

/* Applies an operation that takes two values and leaves one. */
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
	case DW_OP_div:
		if (!right || (*left == 1ULL << 63 && right == UINT64_MAX))
			return false;
		*left = (int64_t)*left / (int64_t)right;
		return true;
	case DW_OP_mod:
		if (right)
			*left %= right;
		return right;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_or:
		*left |= right;
		return true;
	case DW_OP_xor:
		*left ^= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_shr:
		*left = right < 64 ? *left >> right : 0;
		return true;
	case DW_OP_shra:
		*left = (int64_t)*left >> jit_min(right, 63);
		return true;
	case DW_OP_eq ... DW_OP_ne:
		*left = compare(atom, *left, right);
		return true;
	default:
		return false;
	}
}

/* Moves the top value under the next @count - 1. */
static bool rotate(struct machine *machine, unsigned int count)
{
	uint64_t *first, top;

	if (machine->count < count)
		return false;
	first = &machine->values[machine->count - count];
	top = first[count - 1];
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
	return true;
}

static bool read_bytes(struct machine *machine, uint64_t *top, uint64_t size)
{
	unsigned int word = machine->unwind->arch->address_size;

	if (!size || size > word || !jit_unwind__read(machine->unwind, *top, top))
		return false;
	if (machine->unwind->stack.swap == JIT_HOST_IS_LITTLE)
		*top >>= 8 * (word - size);
	else if (size < sizeof(*top))
		*top &= (1ULL << 8 * size) - 1;
	return true;
}

static bool apply(struct machine *machine, const Dwarf_Op *op)
{
	uint64_t *top, value;

	if (op->atom == DW_OP_nop || op->atom == DW_OP_stack_value)
		return true;
	if (machine->count < MAX_OPERANDS && find_operand(machine, op, &value)) {
		machine->values[machine->count++] = value;
		return true;
	}
	if (!machine->count)
		return false;
	top = &machine->values[machine->count - 1];
	switch (op->atom) {
	case DW_OP_deref:
		return jit_unwind__read(machine->unwind, *top, top);
	case DW_OP_deref_size:
		return read_bytes(machine, top, op->number);
	case DW_OP_plus_uconst:
		return combine(DW_OP_plus, top, op->number);
	case DW_OP_abs:
		*top = (int64_t)*top < 0 ? -*top : *top;
		return true;
	case DW_OP_neg:
		*top = -*top;
		return true;
	case DW_OP_not:
		*top = ~*top;
		return true;
	case DW_OP_drop:
		machine->count--;
		return true;
	case DW_OP_swap:
		return rotate(machine, 2);
	case DW_OP_rot:
		return rotate(machine, 3);
	default:
		return --machine->count && combine(op->atom, top - 1, *top);
	}
}

bool jit_expression__evaluate(struct jit_unwind *unwind, const Dwarf_Op *ops, size_t count,
			      uint64_t cfa, uint64_t *value)
{
	struct machine machine = { .unwind = unwind, .cfa = cfa };

	for (size_t i = 0; i < count; i++) {
		const Dwarf_Op *op = &ops[i];

		if (op->atom != DW_OP_skip && op->atom != DW_OP_bra) {
			if (!apply(&machine, op))
				return false;
			continue;
		}
		/* Only a branch backwards could keep the walk from ending. */
		if ((int16_t)op->number < 0 || (op->atom == DW_OP_bra && !machine.count))
			return false;
		if (op->atom == DW_OP_bra && !machine.values[--machine.count])
			continue;
		while (i + 1 < count && ops[i + 1].offset < op->offset + BRANCH_SIZE + op->number)
			i++;
	}
	if (machine.count)
		*value = machine.values[machine.count - 1];
	return machine.count > 0;
}
