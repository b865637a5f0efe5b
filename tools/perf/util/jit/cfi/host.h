/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unwinding rules of a host: an ELF file with announced code inside it, as node has V8's
 * builtins. perf's libdw unwinder can hold only one of two files that overlap, so the image of
 * such code starts where its host does, and must be able to stand in for it.
 */
#ifndef JIT_CFI_HOST_H
#define JIT_CFI_HOST_H

#include <libelf.h>

#include "../base/file.h"
#include "producer.h"

struct jit_host_cfi {
	struct jit_file file;
	Elf *elf;
	struct jit_producer_cfi cfi;
	uint64_t bias;		/* an FDE's start less its code's offset in the file */
};

/*
 * Reads the rules of the file at @path, if it has the @size bytes of @code at @offset. If it has
 * not, or cannot be read, @host has no rules. Returns 0 or -ENOMEM. Close @host either way.
 */
int jit_host_cfi__open(struct jit_host_cfi *host, const char *path, uint64_t offset,
		       const uint8_t *code, uint32_t size);
void jit_host_cfi__close(struct jit_host_cfi *host);

#endif /* JIT_CFI_HOST_H */
