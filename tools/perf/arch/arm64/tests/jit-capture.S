/* SPDX-License-Identifier: GPL-2.0 */
/* See tests/jit/capture.h. */
#ifdef __aarch64__
	.text
	.balign	4
	.globl	jit_capture_registers
	.type	jit_capture_registers, %function
jit_capture_registers:
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	str	x\number, [x0, #\number * 8]
	.endr
	.irp	number, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
	str	x\number, [x0, #\number * 8]
	.endr
	mov	x1, sp
	stp	x1, x30, [x0, #31 * 8]
	ret
	.size	jit_capture_registers, . - jit_capture_registers

	.section .rodata
	.balign	4
	.globl	jit_capture_outer, jit_capture_outer_return
	.globl	jit_capture_inner, jit_capture_inner_return, jit_capture_end
jit_capture_outer:
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	sub	sp, sp, #32
	bl	.Linner
jit_capture_outer_return:
	mov	sp, x29
	ldp	x29, x30, [sp], #16
	ret
jit_capture_inner:
.Linner:
	sub	sp, sp, #48
	stp	x29, x30, [sp, #32]
	mov	x29, xzr
	blr	x0
jit_capture_inner_return:
	ldp	x29, x30, [sp, #32]
	add	sp, sp, #48
	ret
jit_capture_end:
#endif

	.section .note.GNU-stack, "", %progbits
