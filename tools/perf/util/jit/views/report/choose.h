/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the function that a user means by a name. */
#ifndef JIT_VIEWS_REPORT_CHOOSE_H
#define JIT_VIEWS_REPORT_CHOOSE_H

#include "report.h"

/*
 * Gives the @index of the one among @rows that @name fits best: as its whole label, as its own name
 * without class, parameters or file, or as any part. It is an error if several fit equally well.
 */
int jit_report__choose(const struct jit_dataset *data, const struct jit_report_rows *rows,
		       const char *name, uint32_t *index, struct jit_diag *diag);

#endif /* JIT_VIEWS_REPORT_CHOOSE_H */
