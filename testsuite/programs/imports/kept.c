/* aarch64: calls whose `blr` does not follow its load, and one of a TLS descriptor among them. */
#include "testsuite/programs/imports/service.h"
#include "testsuite/programs/workload.h"

#define LOAD(name, to) "adrp " to ", :got:" name "\n ldr " to ", [" to ", :got_lo12:" name "]\n"

__thread int per_thread;

/* Returns x16 as the descriptor's call has left it. */
long keeps_addresses(void);

// clang-format off
__asm__(".text\n .type keeps_addresses, %function\n keeps_addresses: .cfi_startproc\n"
        "stp x29, x30, [sp, #-32]!\n"
        ".cfi_def_cfa_offset 32\n .cfi_offset x29, -32\n .cfi_offset x30, -24\n"
        LOAD("plain", "x1") "str x1, [sp, #16]\n"
        LOAD("calls_inside", "x1") "str x1, [sp, #24]\n"
        "b 2f\n"
        "1: blr x3\n b 3f\n"
        "2:" LOAD("shared_inside", "x3") "b 1b\n"
        "3: ldr x2, [sp, #16]\n blr x2\n"
        "mov w0, #1\n ldr x2, [sp, #24]\n blr x2\n"
        "mov x16, #77\n"
        "adrp x0, :tlsdesc:per_thread\n ldr x1, [x0, :tlsdesc_lo12:per_thread]\n"
        "add x0, x0, :tlsdesc_lo12:per_thread\n .tlsdesccall per_thread\n blr x1\n"
        "mov x0, x16\n ldp x29, x30, [sp], #32\n .cfi_def_cfa_offset 0\n"
        ".cfi_restore x29\n .cfi_restore x30\n ret\n"
        ".cfi_endproc\n .size keeps_addresses, . - keeps_addresses");
// clang-format on

void plugin_run(long calls)
{
    REPEAT (calls)
        CHECK(keeps_addresses() == 77);
}
