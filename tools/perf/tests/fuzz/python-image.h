/* SPDX-License-Identifier: GPL-2.0 */
/* Small images of a CPython's memory, from which the fuzzer starts. */
#ifndef JIT_FUZZ_PYTHON_IMAGE_H
#define JIT_FUZZ_PYTHON_IMAGE_H

#include "../../util/jit/base/buf.h"

/* An image is at this address. Its Py_Version is where 3.13 has that in _PyRuntime. */
#define FUZZ_PYTHON_BASE 0x1000
#define FUZZ_PYTHON_VERSION_AT 8
#define FUZZ_PYTHON_TID 7

/* Fills the empty @out with an image of Python 3.@minor, in which one thread has three frames. */
void fuzz_python_image(struct jit_buf *out, unsigned int minor);

#endif /* JIT_FUZZ_PYTHON_IMAGE_H */
