// SPDX-License-Identifier: GPL-2.0
#include "choose.h"

#define MOST_LISTED 8

enum fit { FITS_NOT, FITS_PART, FITS_NAME, FITS_WHOLE };

static enum fit fit_of(const char *label, const char *name)
{
	const char *found = strstr(label, name);
	size_t size = strlen(name);

	if (!found)
		return FITS_NOT;
	if (!strcmp(label, name))
		return FITS_WHOLE;
	/* In "run /app/run.js" and "A.run(B.run)", only the first is the function's name. */
	for (const char *end = label + strcspn(label, "( "); found && found <= end;
	     found = strstr(found + 1, name)) {
		if ((found == label || strchr(".:$", found[-1])) && strchr("( :", found[size]))
			return FITS_NAME;
	}
	return FITS_PART;
}

int jit_report__choose(const struct jit_dataset *data, const struct jit_report_rows *rows,
		       const char *name, uint32_t *index, struct jit_diag *diag)
{
	enum fit best = FITS_PART;
	uint32_t count = 0, listed[MOST_LISTED];

	for (uint32_t i = 0; i < rows->list.count; i++) {
		enum fit fit = fit_of(jit_dataset__label(data, rows->list.at[i].key).data, name);

		if (fit > best) {
			best = fit;
			count = 0;
		}
		if (fit == best && count++ < MOST_LISTED)
			listed[count - 1] = i;
	}
	if (!count)
		return jit_diag__error(diag, -ENOENT, "no function with samples is called '%s'", name);
	*index = listed[0];
	if (count == 1)
		return 0;
	jit_diag__error(diag, -EINVAL, "'%s' fits %u functions; give more of the name", name, count);
	for (uint32_t i = 0; i < count && i < MOST_LISTED; i++)
		jit_diag__say(diag, "  %s", jit_dataset__label(data, rows->list.at[listed[i]].key).data);
	return -EINVAL;
}
