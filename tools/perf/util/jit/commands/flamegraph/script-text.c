// SPDX-License-Identifier: GPL-2.0
#include "script-text.h"

#include <ctype.h>
#include <stdlib.h>

static struct jit_str between(const char *start, const char *end)
{
	return (struct jit_str){ start, end - start };
}

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, " ");
}

/* Steps over a pid or tid and the character @end. Returns NULL if they are not at @at. */
static const char *skip_id(const char *at, char end)
{
	size_t size = strspn(at, "-0123456789");

	return size && at[size] == end ? at + size + 1 : NULL;
}

bool jit_script_head__parse(struct jit_script_head *head, struct jit_str text)
{
	const char *end = text.data + text.size, *comm = text.data, *comm_end, *at = NULL, *colon;

	/* A thread's name may itself look like ids, so take the last that can follow one. */
	for (comm_end = comm + jit_min(JIT_SCRIPT_COMM_WIDTH, text.size);; comm_end--) {
		at = *comm_end == ' ' ? skip_id(skip_spaces(comm_end), '/') : NULL;
		at = at ? skip_id(at, ' ') : NULL;
		if (at || comm_end == comm)
			break;
	}
	if (!at)
		return false;
	while (comm_end > comm && comm_end[-1] == ' ')
		comm_end--;
	while (comm < comm_end && *comm == ' ')
		comm++;
	at = skip_spaces(at);
	*head = (struct jit_script_head){ between(comm, comm_end), jit_str(""), between(at, end) };
	if (jit_str__starts(head->rest, "PERF_RECORD_"))
		return true;
	colon = strstr(at, ": ");
	if (!colon || colon == at)
		return false;
	head->event = between(at, colon);
	head->rest = between(skip_spaces(colon + 1), end);
	return true;
}

/* Where the last "+0xOFFSET (" in @text starts, or NULL. */
static const char *find_offset(struct jit_str text)
{
	const char *plus;

	while ((plus = memrchr(text.data, '+', text.size))) {
		if (!strncmp(plus, "+0x", 3) && isxdigit((unsigned char)plus[3]) &&
		    !strncmp(plus + 3 + strspn(plus + 3, "0123456789abcdef"), " (", 2))
			return plus;
		text.size = plus - text.data;
	}
	return NULL;
}

bool jit_script_frame__parse(struct jit_script_frame *frame, struct jit_str text)
{
	const char *end = text.data + text.size, *symbol_end;
	struct jit_str rest;
	char *at;

	frame->address = strtoull(text.data, &at, 16);
	if (at == text.data || *at != ' ' || end[-1] != ')')
		return false;
	rest = between(at + 1, end);
	symbol_end = find_offset(rest);
	if (!symbol_end && jit_str__starts(rest, "[unknown] ("))
		symbol_end = rest.data;
	if (!symbol_end)
		return false;
	frame->symbol = between(rest.data, symbol_end);
	frame->file = between(symbol_end + strcspn(symbol_end, "(") + 1, end - 1);
	return true;
}

bool jit_script_mmap__parse(struct jit_script_mmap *mmap, struct jit_str text)
{
	const char *start = strstr(text.data, ": ["), *offset = strstr(text.data, ") @ ");
	const char *rights = offset ? strstr(offset, "]: ") : NULL;
	const char *space = rights ? strchr(rights + strlen("]: "), ' ') : NULL;

	if (!jit_str__starts(text, "PERF_RECORD_MMAP") || !start || !space)
		return false;
	mmap->base = strtoull(start + strlen(": ["), NULL, 16) -
		     strtoull(offset + strlen(") @ "), NULL, 16);
	mmap->is_code = memchr(rights, 'x', space - rights);
	mmap->file = between(space + 1, text.data + text.size);
	return true;
}
