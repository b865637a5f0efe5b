/* SPDX-License-Identifier: GPL-2.0 */
/* What tells each runtime's own code from the program's, and its collector from its compiler. */
#ifndef JIT_RUNTIMES_ROLES_H
#define JIT_RUNTIMES_ROLES_H

#include "../base/roles.h"

extern const struct jit_roles jit_roles_java, jit_roles_v8, jit_roles_python, jit_roles_dotnet;
extern const struct jit_roles jit_roles_julia, jit_roles_erlang, jit_roles_php, jit_roles_ruby;
extern const struct jit_roles jit_roles_luajit, jit_roles_jsc;

#endif /* JIT_RUNTIMES_ROLES_H */
