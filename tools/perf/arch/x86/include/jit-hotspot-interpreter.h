/* SPDX-License-Identifier: GPL-2.0 */
/* Where HotSpot's interpreter keeps a frame's method and its place in the bytecodes, on x86-64. */
#ifndef JIT_ARCH_X86_HOTSPOT_INTERPRETER_H
#define JIT_ARCH_X86_HOTSPOT_INTERPRETER_H

/* The DWARF numbers of rbx and r13. */
#define JIT_HOTSPOT_METHOD_REGISTER	3
#define JIT_HOTSPOT_BYTECODE_REGISTER	13

/* In bytes from the frame pointer. JDK 9 added a slot between the two, for the class. */
#define JIT_HOTSPOT_METHOD_SLOT		(-24)
#define JIT_HOTSPOT_BYTECODE_SLOT	(-64)
#define JIT_HOTSPOT_8_BYTECODE_SLOT	(-56)

#endif /* JIT_ARCH_X86_HOTSPOT_INTERPRETER_H */
