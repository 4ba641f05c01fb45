/* x86-64 functions that run their first argument on the stack whose top is their second, each
 * marking its outermost frame as some coroutine library does. */

.macro fiber name
    .globl \name
    .type \name, @function
\name:
    push %rbp
    push %rbx
    mov %rsp, %rbx
    mov %rsi, %rsp
.endm

.macro back name
    mov %rbx, %rsp
    pop %rbx
    pop %rbp
    ret
    .size \name, . - \name
.endm

    .text
    fiber planted_return
    lea 1f(%rip), %rax
    push %rax
    jmp *%rdi
1:  back planted_return

    fiber null_return
    push $0
    push $0
    .cfi_startproc
    call *%rdi
    .cfi_endproc
    back null_return

    fiber undefined_return
    .cfi_startproc
    .cfi_undefined %rip
    call *%rdi
    .cfi_endproc
    back undefined_return

    fiber null_frame_record
    push $0
    push $0
    mov %rsp, %rbp
    call *%rdi
    back null_frame_record

    .section .note.GNU-stack, "", @progbits
