// SPDX-License-Identifier: GPL-2.0
#include "loop-settings.h"

#include <ctype.h>
#include <strings.h>

#include "../../base/clock.h"
#include "../../profile/dataset.h"

#define HOUR (3600 * JIT_SECOND)

/* Returns 0 unless @number of @unit is a positive amount that can be counted. */
static uint64_t multiply(double number, uint64_t unit)
{
	return number * (double)unit < (double)INT64_MAX ? (uint64_t)(number * (double)unit + 0.5) : 0;
}

/* A number alone is seconds. Returns 0 for anything that is no duration. */
static uint64_t parse_duration(const char *text)
{
	static const struct { const char *name; uint64_t size; } units[] = {
		{ "ms", JIT_MILLISECOND }, { "", JIT_SECOND }, { "s", JIT_SECOND },
		{ "m", 60 * JIT_SECOND }, { "min", 60 * JIT_SECOND }, { "h", HOUR }, { "d", 24 * HOUR },
		{ "w", 168 * HOUR },
	};
	char *unit;
	double number = strtod(text, &unit);

	/* A capital M stands for megabytes. */
	if (!isdigit((unsigned char)*text) || !strcmp(unit, "M"))
		return 0;
	for (size_t i = 0; i < JIT_COUNT(units); i++) {
		if (!strcasecmp(unit, units[i].name))
			return multiply(number, units[i].size);
	}
	return 0;
}

static uint64_t parse_size(const char *text)
{
	static const char prefixes[] = "KMGT";
	char *unit;
	double number = strtod(text, &unit);
	const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

	if (!isdigit((unsigned char)*text))
		return 0;
	if (!prefix)
		return strcasecmp(unit, "B") ? 0 : multiply(number, 1);
	if (unit[1] && strcasecmp(unit + 1, "B") && strcasecmp(unit + 1, "iB"))
		return 0;
	return multiply(number, 1ULL << (10 * (prefix - prefixes + 1)));
}

int jit_loop_settings__set_interval(struct jit_loop_settings *settings, const char *text,
				    struct jit_diag *diag)
{
	settings->interval = parse_duration(text) / JIT_MILLISECOND * JIT_MILLISECOND;
	if (settings->interval < JIT_SECOND || settings->interval > HOUR)
		return jit_args__refuse(diag, "record", "--loop takes a time from 1s to 1h, not '%s'", text);
	return JIT_GO_ON;
}

int jit_loop_settings__set_keep(struct jit_loop_settings *settings, const char *text,
				struct jit_diag *diag)
{
	/* A number alone could be meant as seconds, days, bytes or files. */
	bool has_unit = text[strspn(text, "0123456789.")];

	if (has_unit && parse_duration(text))
		settings->keep_time = parse_duration(text);
	else if (parse_size(text))
		settings->keep_bytes = parse_size(text);
	else
		return jit_args__refuse(diag, "record",
					"--keep takes a time such as 30m or 7d, or a size such as 500MB, not '%s'",
					text);
	return JIT_GO_ON;
}

int jit_loop_settings__add_label(struct jit_loop_settings *settings, const char *text,
				 struct jit_diag *diag)
{
	const char *why = jit_label__check(text);

	if (why)
		return jit_args__refuse(diag, "record", "--label %s: %s", text, why);
	jit_words__add(&settings->labels, text);
	return JIT_GO_ON;
}
