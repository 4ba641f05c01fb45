/* x86-64 functions that call their first argument with a wild frame pointer, and whose unwind
 * tables are missing or lie. */

.macro liar name, rule:vararg
    .globl \name
    .type \name, @function
\name:
    .ifnb \rule
    .cfi_startproc
    \rule
    .endif
    push %rbp
    movabs $0x7ffffffff000, %rbp
    call *%rdi
    pop %rbp
    ret
    .ifnb \rule
    .cfi_endproc
    .endif
    .size \name, . - \name
.endm

    .text
    liar no_table
    liar frame_far_away, .cfi_def_cfa_offset 0x7ffffff0
    liar frame_in_wild_register, .cfi_def_cfa %rbp, 16
    liar frame_that_does_not_move, .cfi_def_cfa_offset 0
    liar return_address_unchanged, .cfi_same_value %rip
    /* The frame is at the address stored at address 0. */
    liar expression_reads_null, .cfi_escape 0x0f, 2, 0x30, 0x06
    /* A branch to itself. */
    liar expression_loops, .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff
    liar state_never_remembered, .cfi_escape 0x0b, 0x0b

/* Like libc's __mpn_addmul_1: its table has no word of the registers that it saves. */
    .globl silent_pushes
    .type silent_pushes, @function
silent_pushes:
    .cfi_startproc
    push %rbx
    push %r12
    push %rbp
    xor %ebp, %ebp
    call *%rdi
    pop %rbp
    pop %r12
    pop %rbx
    ret
    .cfi_endproc
    .size silent_pushes, . - silent_pushes

    .section .note.GNU-stack, "", @progbits
