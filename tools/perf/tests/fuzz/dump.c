// SPDX-License-Identifier: GPL-2.0
/* Fuzzes the dump reader, and what decodes its tables and writes them to an image. */
#include "../../util/jit/logs/dump.h"

#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_dump *dump = calloc(1, sizeof(*dump));
	struct jit_diag diag = fuzz_diag();
	char path[] = "jit-1.dump";

	REQUIRE(dump);
	dump->source.file = (struct jit_file){ .path = path, .data = data, .size = size };
	REQUIRE(!jit_dump__read(dump, &diag));
	jit_array__for_each(stay, &dump->stays)
		REQUIRE(stay->code < dump->codes.count &&
			stay->addr < stay->addr + dump->codes.at[stay->code].size);
	fuzz_image(dump->codes.at, dump->codes.count, &diag);

	/* Nothing was opened. */
	dump->source.file = (struct jit_file){ 0 };
	jit_dump__delete(dump);
	return 0;
}
