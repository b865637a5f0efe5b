/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_MODEL_TARGET_H
#define JIT_MODEL_TARGET_H

#include "../base/base.h"

/* What an image is made for. */
struct jit_target {
	uint16_t machine;
	uint8_t address_size;
	bool swap;	/* its byte order is not the host's */
};

/* @wide says whether addresses are known to need 64 bits, for machines that come in both sizes. */
struct jit_target jit_target(uint16_t machine, bool swap, bool wide);
/* The target for a recording's name of its architecture; the host's if that is empty. */
struct jit_target jit_target__by_name(struct jit_str name, bool swap);

#endif /* JIT_MODEL_TARGET_H */
