/* The hook that -pg calls, on aarch64. It is an ordinary C call, made after the prologue: x30 is
 * in the callee, and the callee's frame record at x29 holds the caller's address. gcc passes that
 * in x0 too, but clang does not. */
#include "mcount/count/table.h"
#include "mcount/peer.h"

#define BTI_C hint #34
#define XPACLRI hint #7

/* x0 = the caller's address without its signature, x1 = the callee's. */
.macro LOAD_ARC
    mov     x1, x30
    ldr     x30, [x29, #8]
    .cfi_register x30, x1
    XPACLRI
    mov     x0, x30
    mov     x30, x1
    .cfi_restore x30
.endm

/* x15 = the slot for a hash, less ARC_TABLE_SLOTS, in the table at x10 whose mask is x14. */
.macro FIND_SLOT hash
    and     x15, x14, \hash
    add     x15, x10, x15, lsl #ARC_HASH_SHIFT
.endm

/* Compares the arc with the slot at x15, and leaves the slot's callee in x11. */
.macro COMPARE_SLOT
    ldp     x11, x12, [x15, #ARC_TABLE_SLOTS + ARC_SLOT_CALLEE]
    cmp     x11, x1
    ccmp    x12, x0, #0, eq
.endm

    .text
    .hidden gate, detours, process_count_call
    .hidden cpu_mcount, cpu_fentry, cpu_mcount_slowly, cpu_fentry_slowly, cpu_signal_entry
    .cfi_startproc

    .p2align 6
    .globl  cpu_mcount, cpu_fentry
    .type   cpu_mcount, %function
cpu_mcount:
cpu_fentry:
    BTI_C
    /* The gate comes first: TLS may not exist yet. An offset from the thread pointer is above 1. */
    adrp    x9, gate
    ldr     x9, [x9, #:lo12:gate]
    cmp     x9, #1
    b.ls    4f
    LOAD_ARC
    mrs     x10, tpidr_el0
    ldr     x10, [x10, x9]
    ldr     w14, [x10, #ARC_TABLE_MASK]
    FIND_SLOT x0
    COMPARE_SLOT
    b.ne    3f
1:  ldr     x11, [x15, #ARC_TABLE_SLOTS + ARC_SLOT_COUNTER]
    cbz     x11, 6f
    /* No other thread writes here, but a signal handler might between a plain load and store.
     * An exclusive store fails after any exception. */
2:  ldxr    x12, [x11]
    add     x12, x12, #1
    stxr    w13, x12, [x11]
    cbnz    w13, 2b
    ret
3:  cbz     x11, 6f
    mul     x15, x0, x1
    lsr     x15, x15, #ARC_REHASH_SHIFT
    FIND_SLOT x15
7:  COMPARE_SLOT
    b.eq    1b
    add     x15, x15, #ARC_SLOT_SIZE
    cbnz    x11, 7b
    b       6f
4:  b.eq    5f
    adrp    x16, detours + DETOUR_MCOUNT
    ldr     x16, [x16, #:lo12:detours + DETOUR_MCOUNT]
    cbz     x16, 5f
    br      x16
5:  ret

    .globl  cpu_mcount_slowly, cpu_fentry_slowly
cpu_mcount_slowly:
cpu_fentry_slowly:
    BTI_C
    LOAD_ARC
6:  b       process_count_call
    .size   cpu_mcount, . - cpu_mcount

/* The sampling signal's handler, behind the mark that other copies look for (see peer.h). */
    .balign PEER_ALIGNMENT
1:  .quad   PEER_MAGIC
    .quad   own_table + PEER_CALLS - 1b
    .globl  cpu_signal_entry
cpu_signal_entry:
    BTI_C
    b       signals_handle
    .cfi_endproc

#include "mcount/exports.h"

    EXPORT  _mcount, cpu_mcount, GLIBC_2.18

    .section .note.GNU-stack, "", %progbits
