/* SPDX-License-Identifier: GPL-2.0 */
/* See tests/jit/capture.h. */
#if defined(__x86_64__) && defined(__LP64__)
	.text
	.globl	jit_capture_registers
	.type	jit_capture_registers, @function
jit_capture_registers:
	.set	slot, 0
	.irp	register, rax, rbx, rcx, rdx, rsi, rdi, rbp
	movq	%\register, slot(%rdi)
	.set	slot, slot + 8
	.endr
	leaq	8(%rsp), %rax
	movq	%rax, 7 * 8(%rdi)
	movq	(%rsp), %rax
	movq	%rax, 8 * 8(%rdi)
	.irp	number, 8, 9, 10, 11, 12, 13, 14, 15
	movq	%r\number, (\number + 8) * 8(%rdi)
	.endr
	ret
	.size	jit_capture_registers, . - jit_capture_registers

	.section .rodata
	.globl	jit_capture_outer, jit_capture_outer_return
	.globl	jit_capture_inner, jit_capture_inner_return, jit_capture_end
jit_capture_outer:
	pushq	%rbp
	movq	%rsp, %rbp
	subq	$32, %rsp
	call	.Linner
jit_capture_outer_return:
	leave
	ret
jit_capture_inner:
.Linner:
	pushq	%rbp
	subq	$48, %rsp
	xorl	%ebp, %ebp
	call	*%rdi
jit_capture_inner_return:
	addq	$48, %rsp
	popq	%rbp
	ret
jit_capture_end:
#endif

	.section .note.GNU-stack, "", %progbits
