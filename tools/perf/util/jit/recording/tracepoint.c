// SPDX-License-Identifier: GPL-2.0
#include "tracepoint.h"

#include <traceevent/event-parse.h>

#include "../base/buf.h"

/* No format's list of fields is longer. */
#define MAX_FIELDS_SIZE 8192

/* Appends the format of @event. Its last part, on how to print it, is of no use here and is left out. */
static void copy_format(struct jit_cursor formats, const char *event, struct jit_buf *out)
{
	static const char printing[] = "\nprint fmt:";
	const uint8_t *start, *end;

	jit_buf__printf(out, "name: %s\nID: ", event);
	start = formats.at && !out->failed ?
		memmem(formats.at, jit_cursor__left(&formats), out->data, out->size) : NULL;
	end = start ? memmem(start, jit_min(formats.end - start, MAX_FIELDS_SIZE), printing,
			     strlen(printing)) : NULL;
	out->size = 0;
	if (end)
		jit_buf__printf(out, "%.*s%s \"\"\n", (int)(end - start), start, printing);
}

struct jit_trace_field jit_tracepoint__field(struct jit_cursor formats, const char *system,
					     const char *event, const char *field)
{
	struct jit_trace_field found = { 0 };
	struct tep_handle *parser = tep_alloc();
	struct tep_format_field *place = NULL;
	struct tep_event *parsed = NULL;
	struct jit_buf text = { 0 };

	copy_format(formats, event, &text);
	if (parser && text.size && !text.failed &&
	    !tep_parse_format(parser, &parsed, (const char *)text.data, text.size, system))
		place = tep_find_field(parsed, field);
	if (place)
		found = (struct jit_trace_field){ place->offset, place->size };
	if (parser)
		tep_free(parser);
	jit_buf__free(&text);
	return found;
}
