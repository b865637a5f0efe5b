/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks of Java's row that know HotSpot, the JVM. base/runtime.h has their contracts. */
#ifndef JIT_RUNTIMES_HOTSPOT_H
#define JIT_RUNTIMES_HOTSPOT_H

#include "../logs/dump.h"

bool jit_hotspot__wrote(const struct jit_dump *dump);
int jit_hotspot__write_rules(const struct jit_code *code, const struct jit_tables *tables,
			     struct jit_cie *cie, struct jit_buf *out);
bool jit_hotspot__find_method(const struct jit_annex *annex,
			      const struct jit_interpreter_frame *frame,
			      struct jit_running_method *running);

#endif /* JIT_RUNTIMES_HOTSPOT_H */
