/* SPDX-License-Identifier: GPL-2.0 */
/* Settings of the whole process. Only a command may change those; the engine never does. */
#ifndef JIT_BASE_HEAP_H
#define JIT_BASE_HEAP_H

/* Tunes malloc() for one short job. It cannot fail. */
void jit_heap__prepare(void);

#endif /* JIT_BASE_HEAP_H */
