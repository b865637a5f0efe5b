/* SPDX-License-Identifier: GPL-2.0 */
/* Writes frames as a DWARF CFA program. */
#ifndef JIT_HOTSPOT_RULES_H
#define JIT_HOTSPOT_RULES_H

#include "../base/buf.h"
#include "../cfi/producer.h"
#include "frame.h"

/* How to find one value of the caller's. */
struct jit_jvm_rule {
	enum {
		JIT_RULE_LOST,
		JIT_RULE_SAME,
		JIT_RULE_REGISTER,	/* it is @reg + @offset */
		JIT_RULE_MEMORY,		/* it is stored at @reg + @offset */
		JIT_RULE_NEAR_CFA,	/* it is stored at the caller's rsp + @offset */
	} kind;
	int32_t reg, offset;
};

struct jit_jvm_rules {
	struct jit_buf *out;
	uint32_t offset;	/* of the latest row */
	struct jit_jvm_rule sp, ip, bp;
};

/* Starts a program in @out, in the state of jit_jvm_frame__entry(), which @cie is set to. */
void jit_jvm_rules__begin(struct jit_jvm_rules *rules, struct jit_cie *cie, struct jit_buf *out);
/* @frame holds from @offset on. Offsets never descend. */
void jit_jvm_rules__row(struct jit_jvm_rules *rules, uint32_t offset,
			const struct jit_jvm_frame *frame);

#endif /* JIT_HOTSPOT_RULES_H */
