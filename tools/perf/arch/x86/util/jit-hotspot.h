/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding rules for HotSpot's x86-64 code, which JVMTI does not give. They are read off the code. */
#ifndef JIT_X86_HOTSPOT_H
#define JIT_X86_HOTSPOT_H

#include "../../../util/jit/base/arch.h"
#include "../../../util/jit/base/buf.h"
#include "../../../util/jit/cfi/producer.h"

/*
 * Appends the CFA program for @blob to @out, and gives its @cie. Returns 0, -ENOMEM, or -E2BIG
 * for code that HotSpot would not make.
 */
int jit_blob__write_rules(const struct jit_blob *blob, struct jit_cie *cie, struct jit_buf *out);

#endif /* JIT_X86_HOTSPOT_H */
