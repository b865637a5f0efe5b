// SPDX-License-Identifier: GPL-2.0
/* Takes the place of tracepoint.c in a perf without libtraceevent. */
#include "tracepoint.h"

#include <linux/compiler.h>

struct jit_trace_field jit_tracepoint__field(struct jit_cursor formats __maybe_unused,
					     const char *system __maybe_unused,
					     const char *event __maybe_unused,
					     const char *field __maybe_unused)
{
	return (struct jit_trace_field){ 0 };
}
