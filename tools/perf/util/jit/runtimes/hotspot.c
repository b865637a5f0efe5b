// SPDX-License-Identifier: GPL-2.0
#include "hotspot.h"

#include "../base/arch.h"

/* Any agent may have logged it. Other runtimes have an "Interpreter" too, but no "call_stub". */
bool jit_hotspot__wrote(const struct jit_dump *dump)
{
	bool has_interpreter = false;

	for (uint32_t i = 0; i < dump->codes.count && !has_interpreter; i++)
		has_interpreter = jit_str__equal(jit_code__name(&dump->codes.at[i]),
						 jit_str("Interpreter"));
	for (uint32_t i = 0; i < dump->codes.count && has_interpreter; i++) {
		if (jit_str__starts(jit_code__name(&dump->codes.at[i]), "call_stub"))
			return true;
	}
	return false;
}

int jit_hotspot__write_rules(const struct jit_code *code, const struct jit_tables *tables,
			     struct jit_cie *cie, struct jit_buf *out)
{
	const struct jit_arch *arch = jit_arch__by_machine(code->source->target.machine);
	const struct jit_dump *dump = (const struct jit_dump *)code->source;
	struct jit_blob blob = { jit_code__name(code), jit_code__bytes(code), code->size, 0 };

	if (!arch || !arch->write_hotspot_rules)
		return -ENOTSUP;
	if (tables->rows.count)
		blob.tail = tables->rows.at[tables->rows.count - 1].offset;
	/* Stock perf's agent starts a row at the instruction that has a position, ours a byte later. */
	if (blob.tail && dump->wire.header.signature == JIT_WIRE_SIGNED_LIBJITDUMP)
		blob.tail--;
	return arch->write_hotspot_rules(&blob, cie, out);
}
