/* SPDX-License-Identifier: GPL-2.0 */
/* Evaluates the DWARF expressions in unwinding rules. */
#ifndef JIT_STACKS_EXPRESSION_H
#define JIT_STACKS_EXPRESSION_H

#include "unwind.h"

/* Returns false if @ops are invalid, or need a register or memory that @unwind lacks. */
bool jit_expression__evaluate(struct jit_unwind *unwind, const Dwarf_Op ops[], size_t count,
			      uint64_t cfa, uint64_t *value);

#endif /* JIT_STACKS_EXPRESSION_H */
