// SPDX-License-Identifier: GPL-2.0
#include "listing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

static void flush(struct jit_listing *out)
{
	if (!out->err && out->line.failed)
		out->err = -ENOMEM;
	if (!out->err && !out->summary && !fwrite(out->line.data, out->line.size, 1, stdout))
		out->err = jit_diag__errno(&out->diag, "cannot write to standard output");
	out->line.size = 0;
}

/* The place of @type among the counts, or the first free one. */
static size_t find_count(const struct jit_listing *out, const char *type)
{
	size_t i = 0;

	while (i < JIT_LISTING_MAX_TYPES - 1 && out->counts[i].type &&
	       strcmp(out->counts[i].type, type) != 0)
		i++;
	return i;
}

uint64_t jit_listing__count(const struct jit_listing *out, const char *type)
{
	return out->counts[find_count(out, type)].count;
}

static void put_type(struct jit_listing *out, const char *type)
{
	if (!out->json) {
		jit_buf__printf(&out->line, "%-9s", type);
		return;
	}
	out->writer = (struct jit_json){ .out = &out->line };
	jit_json__begin(&out->writer, NULL, '{');
	jit_json__text(&out->writer, "type", type);
}

void jit_listing__begin(struct jit_listing *out, const char *type)
{
	size_t i = find_count(out, type);

	out->counts[i].type = type;
	out->counts[i].count++;
	put_type(out, type);
}

void jit_listing__end(struct jit_listing *out)
{
	if (out->json)
		jit_json__end(&out->writer, '}');
	jit_buf__u8(&out->line, '\n');
	flush(out);
}

void jit_listing__number(struct jit_listing *out, const char *key, uint64_t value)
{
	if (out->json)
		jit_json__number(&out->writer, key, value);
	else
		jit_buf__printf(&out->line, " %s=%" PRIu64, key, value);
}

void jit_listing__signed(struct jit_listing *out, const char *key, int64_t value)
{
	if (out->json)
		jit_json__signed(&out->writer, key, value);
	else
		jit_buf__printf(&out->line, " %s=%" PRId64, key, value);
}

void jit_listing__hex(struct jit_listing *out, const char *key, uint64_t value)
{
	char text[sizeof("0x") + 2 * sizeof(value)];

	snprintf(text, sizeof(text), "0x%" PRIx64, value);
	jit_listing__text(out, key, jit_str(text));
}

void jit_listing__text(struct jit_listing *out, const char *key, struct jit_str text)
{
	if (out->json) {
		jit_json__string(&out->writer, key, text);
		return;
	}
	jit_buf__printf(&out->line, " %s=", key);
	jit_buf__printable(&out->line, text);
}

void jit_listing__begin_list(struct jit_listing *out, const char *key)
{
	if (out->json)
		jit_json__begin(&out->writer, key, '[');
}

/* A table can be far larger when listed than in its file, so it is not held as a whole. */
void jit_listing__begin_item(struct jit_listing *out, const char *type)
{
	if (out->json)
		jit_json__begin(&out->writer, NULL, '{');
	else
		jit_buf__printf(&out->line, "\n  %s", type);
	flush(out);
}

void jit_listing__end_item(struct jit_listing *out)
{
	if (out->json)
		jit_json__end(&out->writer, '}');
}

void jit_listing__end_list(struct jit_listing *out)
{
	if (out->json)
		jit_json__end(&out->writer, ']');
}

void jit_listing__flag(struct jit_listing *out, const char *unit, uint64_t place,
		       const char *format, ...)
{
	char fault[256];
	va_list args;

	va_start(args, format);
	vsnprintf(fault, sizeof(fault), format, args);
	va_end(args);
	/* Both streams may go to one place, and a warning should follow its record there. */
	if (fflush(stdout) && !out->err)
		out->err = jit_diag__errno(&out->diag, "cannot write to standard output");
	jit_diag__warn(&out->diag, "log-fault",
		       "%s, %s %" PRIu64 ": %s", out->path, unit, place, fault);
}

int jit_listing__finish(struct jit_listing *out)
{
	if (out->summary) {
		out->summary = false;
		put_type(out, "summary");
		for (size_t i = 0; i < JIT_LISTING_MAX_TYPES && out->counts[i].type; i++)
			jit_listing__number(out, out->counts[i].type, out->counts[i].count);
		jit_listing__number(out, "warnings", out->diag.warnings);
		jit_listing__end(out);
	}
	jit_buf__free(&out->line);
	return out->err;
}
