// SPDX-License-Identifier: GPL-2.0
#include "../../util/jit/profile/match.h"
#include "harness.h"

#define FUNCTIONS 64

JIT_TEST(match_keeps_strangers_apart, "functions of different names never match across runs")
{
	static const enum jit_origin origins[] = { JIT_ORIGIN_KERNEL, JIT_ORIGIN_JIT };
	struct jit_data_function runs[JIT_COUNT(origins)][FUNCTIONS] = { };
	struct jit_dataset data = { 0 };
	uint32_t ids[FUNCTIONS];
	char name[32];

	/* The runs' names get neighbouring numbers, which a weak key would confuse. */
	for (unsigned int i = 0; i < JIT_COUNT(origins) * FUNCTIONS; i++) {
		unsigned int run = i % 3 == 0 || i >= 3 * FUNCTIONS / 2 ? 0 : 1;
		struct jit_data_function *function = runs[run];

		while (function->is_named)
			function++;
		snprintf(name, sizeof(name), "f%u", i);
		EXPECT_EQ(jit_dataset__add_text(&data, jit_str(name), &function->name), 0);
		function->long_name = function->name;
		function->module = JIT_NONE;
		function->origin = origins[run];
		function->is_named = true;
	}
	for (size_t run = 0; run < JIT_COUNT(origins); run++)
		EXPECT_EQ(jit_dataset__match_functions(&data, runs[run], FUNCTIONS, ids), 0);
	EXPECT_EQ(data.functions.count, JIT_COUNT(origins) * FUNCTIONS);
	jit_dataset__free(&data);
}
