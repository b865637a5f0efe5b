/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * OProfile's JIT agent interface, for perf. See libjitdump(3).
 *
 * Any thread may make these calls. They return 0, or -1 with errno set.
 */
#ifndef LIBJITDUMP_OPAGENT_H
#define LIBJITDUMP_OPAGENT_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *op_agent_t;

/* The code from @vma up to the next entry comes from this line. */
struct debug_line_info {
	unsigned long vma;
	unsigned int lineno;
	char const *filename;
};

/* Returns NULL, with errno set, on failure. */
op_agent_t op_open_agent(void);
int op_close_agent(op_agent_t handle);

/* The code runs at @vma. @code is where it can be read now, or NULL. */
int op_write_native_code(op_agent_t handle, char const *name, uint64_t vma, void const *code,
			 unsigned int size);

/* Gives lines to what was last written with this @code pointer. */
int op_write_debug_line_info(op_agent_t handle, void const *code, size_t nr_entries,
			     struct debug_line_info const *entries);

int op_unload_native_code(op_agent_t handle, uint64_t vma);

/* The version of the interface: 1.0. */
int op_major_version(void);
int op_minor_version(void);

#ifdef __cplusplus
}
#endif

#endif /* LIBJITDUMP_OPAGENT_H */
