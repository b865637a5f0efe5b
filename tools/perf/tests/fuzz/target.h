/* SPDX-License-Identifier: GPL-2.0 */
/* What the libFuzzer targets share. Each runs in an empty folder that scripts/fuzz.sh makes. */
#ifndef JIT_FUZZ_TARGET_H
#define JIT_FUZZ_TARGET_H

#include "../../util/jit/model/code.h"

/* An input of a target that reads a recording: options in a byte, it, a dump and a map. */
#define FUZZ_SEPARATOR "\n=next=\n"
enum { FUZZ_ALL = 1, FUZZ_TO_PIPE = 2 };

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *file, int line, const char *what);
/* Formats messages, which reads what they quote, and then drops them. */
struct jit_diag fuzz_diag(void);
/* Writes an image of some of @codes, and requires that libelf and libdw find them in it. */
void fuzz_image(const struct jit_code *codes, uint32_t count, struct jit_diag *diag);

#endif /* JIT_FUZZ_TARGET_H */
