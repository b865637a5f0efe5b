// SPDX-License-Identifier: GPL-2.0
#include "env.h"

#include <errno.h>
#include <stdlib.h>

int jit_env__set(const char *name, const char *value, struct jit_diag *diag)
{
	jit_diag__note(diag, "%s=%s", name, value);
	return setenv(name, value, true) ? -ENOMEM : 0;
}

int jit_env__set_default(const char *name, const char *value, struct jit_diag *diag)
{
	const char *theirs = getenv(name);

	return theirs && *theirs ? 0 : jit_env__set(name, value, diag);
}

int jit_env__prepend(const char *name, const char *ours, const char *separator,
		     struct jit_diag *diag)
{
	const char *theirs = getenv(name);
	struct jit_buf value = { 0 };
	int err;

	jit_buf__printf(&value, "%s", ours);
	if (theirs && *theirs)
		jit_buf__printf(&value, "%s%s", separator, theirs);
	err = value.failed ? -ENOMEM : jit_env__set(name, (char *)value.data, diag);
	jit_buf__free(&value);
	return err;
}
