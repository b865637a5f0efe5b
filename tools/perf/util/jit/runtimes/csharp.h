/* SPDX-License-Identifier: GPL-2.0 */
/* .NET logs a method as its intermediate language spells it. This spells it as C# does. */
#ifndef JIT_RUNTIMES_CSHARP_H
#define JIT_RUNTIMES_CSHARP_H

#include "../base/buf.h"

/* See @write_plain_name in struct jit_runtime. */
bool jit_csharp__write_name(struct jit_str function, struct jit_buf *out);

#endif /* JIT_RUNTIMES_CSHARP_H */
