// SPDX-License-Identifier: GPL-2.0
#include "unwind.h"

#include <dwarf.h>

#include "expression.h"

#define MAX_STACK_SIZE (8 << 20)
/* A frame pointer further than this from the stack pointer is taken to be some other value. */
#define MAX_FRAME_SIZE 65536
/* libdw builds a plain rule as an expression of at most this many operations, in our memory. */
#define PLAIN_OPS 3

/* How to find one value of the caller's. */
struct rule {
	enum {
		RULE_LOST,
		RULE_SAME,
		RULE_REGISTER,	/* it is register @base, plus @offset */
		RULE_AT_CFA,	/* it is stored at the CFA plus @offset */
		RULE_NEAR_CFA,	/* it is the CFA plus @offset */
		RULE_VALUE,	/* it is the result of @ops */
		RULE_STORED,	/* it is stored at the result of @ops */
	} kind;
	uint16_t column, base;
	int64_t offset;
	const Dwarf_Op *ops;
	size_t count;
};

struct jit_rules {
	struct rule cfa, return_address;
	bool is_signal;
	unsigned int count;
	struct rule saved[];	/* the registers that don't keep their values */
};

static struct rule read_cfa_rule(Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return (struct rule){ .kind = RULE_LOST };
	/* This one form is kept in @frame. All other expressions are kept with the tables. */
	if (count == 1 && ops->atom == DW_OP_bregx)
		return (struct rule){ .kind = RULE_REGISTER,
				      .base = jit_min(ops->number, UINT16_MAX),
				      .offset = ops->number2 };
	return (struct rule){ .kind = RULE_VALUE, .ops = ops, .count = count };
}

static struct rule read_rule(Dwarf_Frame *frame, unsigned int column)
{
	struct rule rule = { .column = column };
	Dwarf_Op room[PLAIN_OPS], *ops;
	bool is_value;

	if (dwarf_frame_register(frame, column, room, &ops, &rule.count))
		return rule;
	if (!rule.count) {
		rule.kind = ops ? RULE_LOST : RULE_SAME;
		return rule;
	}
	is_value = ops[rule.count - 1].atom == DW_OP_stack_value;
	if (ops != room) {
		rule.kind = is_value ? RULE_VALUE : RULE_STORED;
		rule.ops = ops;
	} else if (ops->atom == DW_OP_regx) {
		rule.kind = RULE_REGISTER;
		rule.base = jit_min(ops->number, UINT16_MAX);
	} else {
		rule.kind = is_value ? RULE_NEAR_CFA : RULE_AT_CFA;
		if (rule.count > 1 && ops[1].atom == DW_OP_plus_uconst)
			rule.offset = ops[1].number;
	}
	return rule;
}

struct jit_rules *jit_rules__new(Dwarf_Frame *frame, const struct jit_arch *arch)
{
	struct rule saved[JIT_UNWIND_COLUMNS];
	struct jit_rules head = { .cfa = read_cfa_rule(frame) }, *rules;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &head.is_signal);
	int sp_column = jit_arch__dwarf_number(arch, arch->sp);

	head.return_address = read_rule(frame, jit_min(return_column, UINT16_MAX));
	for (int column = 0; column < (int)jit_min(arch->dwarf_count, JIT_UNWIND_COLUMNS);
	     column++) {
		struct rule rule = read_rule(frame, column);

		/* libdw calls a register lost if the ABI does, but JIT code keeps to no ABI. */
		if (rule.kind != RULE_LOST && rule.kind != RULE_SAME && column != sp_column &&
		    column != return_column)
			saved[head.count++] = rule;
	}
	free(frame);
	rules = malloc(sizeof(*rules) + head.count * sizeof(*saved));
	if (rules) {
		*rules = head;
		memcpy(rules->saved, saved, head.count * sizeof(*saved));
	}
	return rules;
}

void jit_rules__delete(struct jit_rules *rules)
{
	free(rules);
}

bool jit_unwind__register(const struct jit_unwind *unwind, uint64_t column, uint64_t *value)
{
	if (column >= JIT_UNWIND_COLUMNS || !(unwind->known >> column & 1))
		return false;
	*value = unwind->registers[column];
	return true;
}

static void set_register(struct jit_unwind *unwind, uint64_t column, uint64_t value)
{
	if (column >= JIT_UNWIND_COLUMNS)
		return;
	unwind->registers[column] = value;
	unwind->known |= 1ULL << column;
}

bool jit_unwind__read(struct jit_unwind *unwind, uint64_t address, uint64_t *value)
{
	struct jit_cursor in = unwind->stack;

	jit_cursor__take(&in, address - unwind->stack_start);
	*value = unwind->arch->address_size == sizeof(uint64_t) ? jit_cursor__u64(&in) :
								  jit_cursor__u32(&in);
	if (!jit_cursor__ok(&in) && address - unwind->stack_start < MAX_STACK_SIZE)
		unwind->end = JIT_STACK_CUT;
	return jit_cursor__ok(&in);
}

bool jit_unwind__start(struct jit_unwind *unwind, const struct jit_arch *arch,
		       const struct jit_sample *sample)
{
	uint64_t mask = sample->attr->user_regs, value;

	unwind->arch = arch;
	unwind->stack = sample->stack;
	unwind->known = 0;
	unwind->is_caller = false;
	unwind->end = JIT_STACK_NO_RULES;
	if (!arch || !sample->user_abi ||
	    !jit_arch__read_register(arch, mask, sample->user_regs, arch->ip, &unwind->pc) ||
	    !jit_arch__read_register(arch, mask, sample->user_regs, arch->sp, &unwind->stack_start))
		return false;
	for (unsigned int reg = 0; reg < arch->register_count; reg++) {
		if (jit_arch__read_register(arch, mask, sample->user_regs, reg, &value))
			set_register(unwind, jit_arch__dwarf_number(arch, reg), value);
	}
	return true;
}

static bool load(struct jit_unwind *unwind, const struct rule *rule, uint64_t address,
		 uint64_t *value)
{
	/* An epilogue's rules may still point to a slot that it has popped into the register. */
	if (address < unwind->stack_start)
		return jit_unwind__register(unwind, rule->column, value);
	return jit_unwind__read(unwind, address, value);
}

static bool follow(struct jit_unwind *unwind, const struct rule *rule, uint64_t cfa,
		   uint64_t *value)
{
	switch (rule->kind) {
	case RULE_AT_CFA:
		return load(unwind, rule, cfa + rule->offset, value);
	case RULE_REGISTER:
		if (!jit_unwind__register(unwind, rule->base, value))
			return false;
		*value += rule->offset;
		return true;
	case RULE_SAME:
		return jit_unwind__register(unwind, rule->column, value);
	case RULE_NEAR_CFA:
		*value = cfa + rule->offset;
		return true;
	case RULE_VALUE:
		return jit_expression__evaluate(unwind, rule->ops, rule->count, cfa, value);
	case RULE_STORED:
		return jit_expression__evaluate(unwind, rule->ops, rule->count, cfa, value) &&
		       load(unwind, rule, *value, value);
	case RULE_LOST:
	default:
		return false;
	}
}

static bool follow_rules(struct jit_unwind *unwind, const struct jit_rules *rules)
{
	uint64_t values[JIT_UNWIND_COLUMNS], found = 0, cfa, pc, sp = 0;
	int sp_column = jit_arch__dwarf_number(unwind->arch, unwind->arch->sp);

	/* This is how the first function of a thread says that it has no caller. */
	unwind->end = rules->return_address.kind == RULE_LOST ? JIT_STACK_WHOLE :
								JIT_STACK_BAD_RULES;
	if (unwind->end == JIT_STACK_WHOLE || !follow(unwind, &rules->cfa, 0, &cfa) ||
	    !follow(unwind, &rules->return_address, cfa, &pc))
		return false;
	if (!pc) {
		unwind->end = JIT_STACK_WHOLE;
		return false;
	}
	jit_unwind__register(unwind, sp_column, &sp);
	if (pc == unwind->pc && cfa <= sp)
		return false;
	for (unsigned int i = 0; i < rules->count; i++) {
		if (follow(unwind, &rules->saved[i], cfa, &values[i]))
			found |= 1ULL << i;
	}
	for (unsigned int i = 0; i < rules->count; i++) {
		if (found >> i & 1)
			set_register(unwind, rules->saved[i].column, values[i]);
		else
			unwind->known &= ~(1ULL << rules->saved[i].column);
	}
	set_register(unwind, sp_column, cfa);
	unwind->pc = pc;
	unwind->is_caller = !rules->is_signal;
	unwind->end = JIT_STACK_BAD_RULES;
	return true;
}

/* Both of perf's unwinders try this too, where they find no rules. */
static bool follow_frame_pointer(struct jit_unwind *unwind)
{
	int fp_column = jit_arch__dwarf_number(unwind->arch, unwind->arch->fp);
	int sp_column = jit_arch__dwarf_number(unwind->arch, unwind->arch->sp);
	unsigned int word = unwind->arch->address_size;
	uint64_t fp, sp, saved, pc;

	unwind->end = JIT_STACK_NO_RULES;
	if (!jit_unwind__register(unwind, fp_column, &fp) ||
	    !jit_unwind__register(unwind, sp_column, &sp) || fp - sp > MAX_FRAME_SIZE ||
	    !jit_unwind__read(unwind, fp, &saved) || !jit_unwind__read(unwind, fp + word, &pc))
		return false;
	set_register(unwind, fp_column, saved);
	set_register(unwind, sp_column, fp + 2ULL * word);
	unwind->pc = pc;
	unwind->is_caller = true;
	return true;
}

bool jit_unwind__step(struct jit_unwind *unwind, const struct jit_rules *rules)
{
	if (!(rules ? follow_rules(unwind, rules) : follow_frame_pointer(unwind)))
		return false;
	unwind->pc &= ~unwind->arch->signature_bits;
	set_register(unwind, unwind->arch->dwarf_return, unwind->pc);
	return true;
}
