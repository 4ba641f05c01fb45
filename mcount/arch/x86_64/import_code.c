/* x86-64: writes stubs, and finds and changes calls through the global offset table. */
#include "mcount/imports/port.h"

#include "cpu.h"
#include "mcount/arch/x86_64/hook_calls.h"
#include "mcount/arch/x86_64/instruction.h"
#include "mcount/unwind/entries.h"

#include <string.h>

#define CALL 0xe8
#define INDIRECT 0xff
#define CALL_BY_RIP 0x15
#define JUMP_BY_RIP 0x25
#define BY_RIP 0x05 /* a ModRM byte, less its middle field */
#define BY_RIP_MASK 0xc7
#define LOAD 0x8b
#define LOAD_BYTES 7
#define REX_W 0x48
#define REX_R 0x04

#define PRESERVED 0xf028 /* rbx, rbp and r12 to r15 */
#define MOST_RUNS 256

const struct import_port cpu_imports = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, false};

static intptr_t displacement_to(const void *target, uintptr_t place)
{
    return (intptr_t)((uintptr_t)target - place - sizeof(int32_t));
}

void cpu_write_stub(void *stub, const struct import *import)
{
    /* mov %r11, -32(%rsp); lea import(%rip), %r11; jmp *(%r11) */
    static const char before[] = ENDBR64 "\x4c\x89\x5c\x24\xe0\x4c\x8d\x1d",
                      after[] = "\x41\xff\x23";
    char *place = mempcpy(stub, before, sizeof before - 1);
    int32_t displacement = (int32_t)displacement_to(import, (uintptr_t)place);

    memcpy(mempcpy(place, &displacement, sizeof displacement), after, sizeof after - 1);
}

/* The starts of the runs of instructions that have been reached. */
struct reached {
    uintptr_t starts[MOST_RUNS];
    size_t count;
};

static bool reach(struct reached *reached, uintptr_t start)
{
    for (size_t i = 0; i < reached->count; i++)
        if (reached->starts[i] == start)
            return true;
    if (reached->count == MOST_RUNS)
        return false;
    reached->starts[reached->count++] = start;
    return true;
}

/* Follows a run for as long as the register keeps its value. A call that ends the function is one
 * that does not return. */
static bool run_only_calls(struct range function, uintptr_t at, uint16_t held,
                           struct reached *reached)
{
    struct instruction next;

    for (; range_holds(function, at) && instruction_decode(at, &next); at = next.end) {
        if (next.used & held)
            return false;
        if (next.replaced & held || next.flow == FLOW_END ||
            (next.flow == FLOW_CALL && next.end == function.end))
            return true;
        if (next.flow == FLOW_JUMP)
            return next.target && reach(reached, next.target);
        if (next.flow == FLOW_BRANCH)
            return reach(reached, next.target) && reach(reached, next.end);
    }
    return false;
}

/* clang loads a function's address once, into a register that calls preserve, if it is going to
 * call it often. Such a load may be given the stub's address only if nothing else is done with the
 * register on any path. The paths to a function's handlers of exceptions are not known. */
static bool loads_only_to_call(const struct frame_tables *tables, const uint8_t *load)
{
    uint16_t held = (uint16_t)(1u << ((load[2] >> 3 & 7) | (load[0] & REX_R) << 1));
    struct reached reached = {{(uintptr_t)load + LOAD_BYTES}, 1};
    struct frame_entry entry;

    if (!(held & PRESERVED) || !tables->index || !entries_find(tables, (uintptr_t)load, &entry) ||
        entry.has_handlers)
        return false;
    for (size_t i = 0; i < reached.count; i++)
        if (!run_only_calls(entry.function, reached.starts[i], held, &reached))
            return false;
    return true;
}

/* Instructions are not told apart, but six bytes that spell a use of one of a few words do not come
 * together by chance. */
bool cpu_next_slot_call(struct range code, const struct frame_tables *tables, struct range slots,
                        struct slot_call *call)
{
    const uint8_t *byte = (const uint8_t *)(call->place ? call->place : code.start + 1);

    for (; (uintptr_t)byte + 2 + sizeof(int32_t) <= code.end; byte++) {
        if ((byte[1] & BY_RIP_MASK) != BY_RIP)
            continue;
        *call = (struct slot_call){(uintptr_t)byte + 2, cpu_displaced((uintptr_t)byte + 6)};
        if (!range_holds(slots, call->slot))
            continue;
        if (byte[0] == INDIRECT ? byte[1] == CALL_BY_RIP || byte[1] == JUMP_BY_RIP
                                : byte[0] == LOAD && (byte[-1] & ~REX_R) == REX_W &&
                                      loads_only_to_call(tables, byte - 1))
            return true;
    }
    return false;
}

bool cpu_divert_call(struct slot_call call, const uintptr_t *word, uintptr_t stub, uint32_t *bytes)
{
    intptr_t displacement = displacement_to(word, call.place);

    (void)stub;
    *bytes = (uint32_t)displacement;
    return displacement == (int32_t)displacement;
}

void cpu_write_site_stub(void *stub, struct slot_call call, const uintptr_t *word)
{
    (void)stub;
    (void)call;
    (void)word;
}

uintptr_t cpu_way_of_call(struct range code, uintptr_t end)
{
    const uint8_t *after = (const uint8_t *)end;

    if (!range_holds(code, end - 6))
        return 0;

    uintptr_t way = cpu_displaced(end);

    if (after[-6] == INDIRECT && after[-5] == CALL_BY_RIP)
        return way;
    if (after[-5] != CALL || !range_holds(code, way))
        return 0;

    uintptr_t word = cpu_word_of_stub(way);

    return word ? word : way;
}
