// SPDX-License-Identifier: GPL-2.0
#include "span.h"

#include <ctype.h>
#include <time.h>

#include "../base/clock.h"

#define LONGEST_SPAN (JIT_SECOND * JIT_SECOND)
/* Nanoseconds since 1970 fit 63 bits until 2262. */
#define LAST_DATE (INT64_MAX / JIT_SECOND)

/* Takes decimal seconds off @text, exactly. Leaves @time as it is if there are none. */
static void take_seconds(const char **text, uint64_t *time)
{
	uint64_t unit = JIT_SECOND;

	if (!isdigit((unsigned char)**text) && **text != '.')
		return;
	for (*time = 0; isdigit((unsigned char)**text) && *time < LONGEST_SPAN; ++*text)
		*time = *time * 10 + (**text - '0') * JIT_SECOND;
	if (**text != '.')
		return;
	for (++*text; isdigit((unsigned char)**text); ++*text) {
		unit /= 10;
		*time += (**text - '0') * unit;
	}
}

/* Takes a date, perhaps with a time of day and a Z, off @text. Leaves @time if that end is open. */
static bool take_date(const char **text, uint64_t *time)
{
	static const char *const forms[] = { "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d" };
	const char *end = NULL;
	struct tm date, day;
	time_t seconds;

	if (!**text || **text == ',')
		return true;
	for (size_t i = 0; i < JIT_COUNT(forms) && !end; i++) {
		date = (struct tm){ .tm_isdst = -1 };
		end = strptime(*text, forms[i], &date);
	}
	if (!end)
		return false;
	/* The C library would take the 30th of February for a day in March. */
	day = (struct tm){ .tm_year = date.tm_year, .tm_mon = date.tm_mon, .tm_mday = date.tm_mday };
	if (timegm(&day) < 0 || day.tm_mon != date.tm_mon)
		return false;
	seconds = *end == 'Z' ? timegm(&date) : mktime(&date);
	*text = end + (*end == 'Z');
	*time = seconds < 0 ? 0 : jit_min(seconds, LAST_DATE) * JIT_SECOND;
	return true;
}

static bool take_time(const char **text, bool is_date, uint64_t *time)
{
	if (is_date)
		return take_date(text, time);
	take_seconds(text, time);
	return true;
}

bool jit_span__parse(const char *text, struct jit_filter *filter)
{
	filter->has_times = true;
	filter->has_dates = strchr(text, '-');
	filter->from = 0;
	filter->before = JIT_NEVER;
	return take_time(&text, filter->has_dates, &filter->from) && *text++ == ',' &&
	       take_time(&text, filter->has_dates, &filter->before) && !*text &&
	       filter->from < filter->before;
}
