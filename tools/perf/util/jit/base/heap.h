/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_BASE_HEAP_H
#define JIT_BASE_HEAP_H

/* Tunes the whole process's malloc() for one short job. It cannot fail. */
void jit_heap__prepare(void);

#endif /* JIT_BASE_HEAP_H */
