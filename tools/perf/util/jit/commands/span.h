/* SPDX-License-Identifier: GPL-2.0 */
/* Spans of time as a user writes them: FROM,TO in seconds, or as dates. */
#ifndef JIT_COMMANDS_SPAN_H
#define JIT_COMMANDS_SPAN_H

#include "../profile/filter.h"

/* Sets the times of @filter. Returns false if @text is no span, or an empty one. */
bool jit_span__parse(const char *text, struct jit_filter *filter);

#endif /* JIT_COMMANDS_SPAN_H */
