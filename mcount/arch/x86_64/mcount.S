/* The hooks that -pg calls, on x86-64.
 *
 *                 (%rsp)         the caller's address         called
 *   mcount        in the callee  8(%rbp)                      after the prologue
 *   __fentry__    in the callee  8(%rsp); 16(%rsp) if nested  before it
 *
 * The callee's arguments are live, so every register but the flags is preserved, vector registers
 * at full width. The stack may have any alignment. Scratch registers are saved in the red zone,
 * which signal delivery skips. */
#include "mcount/count/table.h"
#include "mcount/peer.h"

#include <cet.h>

#define SAVED_RAX -8(%rsp)
#define SAVED_RCX -16(%rsp)

/* Turns the hash in rax into the address of a slot, less ARC_TABLE_SLOTS. */
.macro FIND_SLOT
    mov     guest@gottpoff(%rip), %rcx
    mov     %fs:(%rcx), %rcx
    and     ARC_TABLE_MASK(%rcx), %rax
    add     %rcx, %rax
.endm

/* Counts the arc and returns if that slot is its own and current; else jumps. */
.macro TRY_SLOT caller, other, stale
    mov     (%rsp), %rcx
    cmp     %rcx, ARC_TABLE_SLOTS + ARC_SLOT_CALLEE(%rax)
    jne     \other
    mov     \caller, %rcx
    cmp     %rcx, ARC_TABLE_SLOTS + ARC_SLOT_CALLER(%rax)
    jne     \other
    mov     ARC_TABLE_SLOTS + ARC_SLOT_COUNTER(%rax), %rcx
    mov     ARC_TABLE_SLOTS + ARC_SLOT_STAMP(%rax), %rax
    cmp     generation(%rip), %rax
    jb      \stale
    incq    (%rcx)
    mov     SAVED_RAX, %rax
    mov     SAVED_RCX, %rcx
    ret
.endm

/* Counts the arc and returns, or jumps to `miss`. Expects rax and rcx to be saved. */
.macro COUNT caller, miss
    mov     \caller, %rax
    shl     $ARC_SITE_SHIFT, %rax
    FIND_SLOT
    TRY_SLOT \caller, 1f, \miss
1:  cmpq    $0, ARC_TABLE_SLOTS + ARC_SLOT_CALLEE(%rax)
    je      \miss
    mov     (%rsp), %rax
    imul    \caller, %rax
    FIND_SLOT
2:  TRY_SLOT \caller, 6f, \miss
6:  add     $ARC_SLOT_SIZE, %rax
    cmpq    $0, ARC_TABLE_SLOTS + ARC_SLOT_CALLEE - ARC_SLOT_SIZE(%rax)
    jne     2b
    jmp     \miss
.endm

/* Tests the generation word before anything touches TLS, which may not exist yet. */
.macro HOOK name, caller, miss, detour
    .p2align 6
    .globl  \name
    .type   \name, @function
\name:
    _CET_ENDBR
    cmpq    $0, generation(%rip)
    jle     3f
    mov     %rax, SAVED_RAX
    mov     %rcx, SAVED_RCX
    COUNT   \caller, \miss
3:  je      4f
    ret
4:  cmpq    $0, detours + \detour(%rip)
    je      5f
    jmp     *detours + \detour(%rip)
5:  ret
.endm

    .text
    .hidden generation, detours, guest, cpu_has_xsave, process_count_call
    .hidden cpu_mcount, cpu_fentry, cpu_mcount_slowly, cpu_fentry_slowly, cpu_signal_entry
    .cfi_startproc

    HOOK    cpu_mcount, 8(%rbp), mcount_missed, DETOUR_MCOUNT
    .globl  cpu_mcount_slowly
cpu_mcount_slowly:
    _CET_ENDBR
    mov     %rax, SAVED_RAX
    mov     %rcx, SAVED_RCX
mcount_missed:
    mov     8(%rbp), %rcx
    jmp     call_c
    .size   cpu_mcount, . - cpu_mcount

    HOOK    cpu_fentry, 8(%rsp), fentry_missed, DETOUR_FENTRY
    .globl  cpu_fentry_slowly
cpu_fentry_slowly:
    _CET_ENDBR
    mov     %rax, SAVED_RAX
    mov     %rcx, SAVED_RCX
fentry_missed:
    /* gcc's nested functions push r10 before the call, and have `pop %r10` after it. */
    mov     (%rsp), %rax
    mov     8(%rsp), %rcx
    cmpw    $0x5a41, (%rax)
    jne     call_c
    cmpq    $0, generation(%rip)
    jle     nested_missed
    COUNT   16(%rsp), nested_missed
nested_missed:
    mov     16(%rsp), %rcx
    jmp     call_c
    .size   cpu_fentry, . - cpu_fentry

/* SSE, AVX and the upper halves of zmm0-15: all that can hold an argument. */
#define VECTOR_STATE 0x46
#define VECTOR_BYTES 1664
#define XSAVE_HEADER 512

/* The miss path, with the caller's address in rcx. */
    .type   call_c, @function
call_c:
    lea     -24(%rsp), %rsp
    .cfi_adjust_cfa_offset 24
    mov     %rbp, (%rsp)
    .cfi_rel_offset %rbp, 0
    mov     %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp    register, rdx, rsi, rdi, r8, r9, r10, r11
    push    %\register
    .endr
    mov     %rcx, %rdi
    mov     24(%rbp), %rsi
    sub     $VECTOR_BYTES, %rsp
    and     $-64, %rsp
    cmpb    $0, cpu_has_xsave(%rip)
    je      1f

    xor     %edx, %edx
    .irp    offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov     %rdx, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov     $VECTOR_STATE, %eax
    xsave   (%rsp)
    call    process_count_call
    xor     %edx, %edx
    mov     $VECTOR_STATE, %eax
    xrstor  (%rsp)
    jmp     2f

1:  fxsave  (%rsp)
    call    process_count_call
    fxrstor (%rsp)

2:  lea     -56(%rbp), %rsp
    .irp    register, r11, r10, r9, r8, rdi, rsi, rdx
    pop     %\register
    .endr
    pop     %rbp
    .cfi_def_cfa %rsp, 24
    .cfi_restore %rbp
    pop     %rcx
    .cfi_adjust_cfa_offset -8
    pop     %rax
    .cfi_adjust_cfa_offset -8
    ret
    .size   call_c, . - call_c

/* The sampling signal's handler, behind the mark that other copies look for (see peer.h). */
    .balign PEER_ALIGNMENT
1:  .quad   PEER_MAGIC
    .quad   own_calls - 1b
    .globl  cpu_signal_entry
cpu_signal_entry:
    _CET_ENDBR
    jmp     signals_handle
    .cfi_endproc

#include "mcount/exports.h"

    EXPORT  mcount, cpu_mcount, GLIBC_2.2.5
    EXPORT  _mcount, cpu_mcount, GLIBC_2.2.5
    EXPORT  __fentry__, cpu_fentry, GLIBC_2.13

    .section .note.GNU-stack, "", @progbits
