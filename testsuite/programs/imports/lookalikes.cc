// x86-64: code that seems to call `plain` through its slot, or to load it for calls alone.
extern "C" {
#include "testsuite/programs/imports/service.h"

long masked_by_slot(void);
extern const char after_mask[];
}

// The last byte of the call and the `and` spell `jmp *plain@GOTPCREL(%rip)`.
asm(R"(
    .text
all_ones:
    mov     $-1, %eax
    ret
masked_by_slot:
    .cfi_startproc
    call    all_ones
    .byte   0x25
    .long   plain@GOTPCREL - 4
after_mask:
    cltq
    ret
    .cfi_endproc
)");

static void *volatile seen;
static volatile int times = 10;

__attribute__((noinline)) static void throw_at_last(int round)
{
    if (round == times - 1)
        throw round;
}

extern "C" __attribute__((noinline)) void calls_and_catches()
{
    try {
        for (int i = 0; i < times; i++)
            throw_at_last(plain(plain(plain(i))) - 3);
    } catch (int) {
        seen = nullptr;
    }
}

// Only the handler uses the register as a pointer.
extern "C" __attribute__((noinline)) void keeps_for_handler()
{
    int (*function)(int);

    asm("mov plain@GOTPCREL(%%rip), %0" : "=b"(function));
    try {
        throw_at_last(function(times - 2));
    } catch (int) {
        seen = reinterpret_cast<void *>(function);
    }
}

int main()
{
    const char *slot;

    asm("lea plain@GOTPCREL(%%rip), %0" : "=r"(slot));
    calls_and_catches();
    keeps_for_handler();
    if (after_mask + masked_by_slot() != slot)
        return 1;
    return seen == reinterpret_cast<void *>(address_of_plain()) ? 0 : 2;
}
