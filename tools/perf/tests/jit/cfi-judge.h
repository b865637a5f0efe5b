/* SPDX-License-Identifier: GPL-2.0 */
/* Has libdw read the unwinding tables that we build. */
#ifndef JIT_TESTS_CFI_JUDGE_H
#define JIT_TESTS_CFI_JUDGE_H

#include "../../util/jit/cfi/eh_frame.h"

/* Where the tests put their code in the image. */
#define JIT_JUDGE_VADDR	0x1000

/*
 * Finishes and frees @eh, and returns its rules for @size bytes from JIT_JUDGE_VADDR. Each change
 * is a hex offset, the CFA, and where the frame pointer and the return address are saved, as in
 * "0:rsp+8 ra-8, 1:rsp+16 fp-16 ra-8, 9:none". The text lasts until the next call.
 */
const char *jit_judge__rules(struct jit_eh_frame *eh, uint32_t size);

/* The same for the rules that are synthesised for @code. */
const char *jit_judge__synthesised(uint16_t elf_machine, const void *code, uint32_t size);

#endif /* JIT_TESTS_CFI_JUDGE_H */
