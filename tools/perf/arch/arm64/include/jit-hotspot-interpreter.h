/* SPDX-License-Identifier: GPL-2.0 */
/* Where HotSpot's interpreter keeps a frame's method and its place in the bytecodes, on arm64. */
#ifndef JIT_ARCH_ARM64_HOTSPOT_INTERPRETER_H
#define JIT_ARCH_ARM64_HOTSPOT_INTERPRETER_H

/* The DWARF numbers of x12 and x22. */
#define JIT_HOTSPOT_METHOD_REGISTER	12
#define JIT_HOTSPOT_BYTECODE_REGISTER	22

/* In bytes from the frame pointer. JDK 9 added two slots between the two, for the class. */
#define JIT_HOTSPOT_METHOD_SLOT		(-24)
#define JIT_HOTSPOT_BYTECODE_SLOT	(-72)
#define JIT_HOTSPOT_8_BYTECODE_SLOT	(-56)

#endif /* JIT_ARCH_ARM64_HOTSPOT_INTERPRETER_H */
