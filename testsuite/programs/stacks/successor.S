/* An x86-64 plugin whose `relay` calls its first argument from a frame of FRAME bytes. Built with
 * two sizes, it gives two files with the same addresses and different rules. */
    .text
    .globl relay
    .type relay, @function
relay:
    .cfi_startproc
    sub $FRAME, %rsp
    .cfi_adjust_cfa_offset FRAME
    movq $1, (%rsp)
    call *%rdi
    add $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    ret
    .cfi_endproc
    .size relay, . - relay

    .section .note.GNU-stack, "", @progbits
