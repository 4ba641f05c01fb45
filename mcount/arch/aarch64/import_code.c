/* aarch64: writes stubs, and finds and changes calls through the global offset table.
 *
 * Such a call is a `blr` of a register that `adrp` and `ldr` have filled, perhaps long before, and
 * perhaps for use as a pointer too. So the `blr` is what changes, into a `bl` of a stub which
 * compares the register with the slot, and is right whatever the register holds. */
#include "mcount/imports/port.h"

#include "mcount/base/sys.h"

#include <sys/auxv.h>

#define ADRP 0x90000000u
#define ADRP_MASK 0x9f000000u
#define LDR 0xf9400000u /* of 64 bits, at an unsigned offset */
#define LDR_MASK 0xffc00000u
#define ADD 0x91000000u
#define MOV 0xaa0003e0u
#define MOV_MASK 0xffe0ffe0u
#define CMP 0xeb00001fu
#define B_NE 0x54000001u
#define B 0x14000000u
#define BL 0x94000000u
#define B_MASK 0xfc000000u
#define BR 0xd61f0000u
#define BLR 0xd63f0000u
#define BR_MASK 0xfffffc1fu
#define BTI_C 0xd503245fu

#define IP0 16
#define IP1 17
#define PAGE 4096

/* How many instructions may stand between those that fill a register and its use. */
#define FURTHEST 1024

const struct import_port cpu_imports = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, true};

/* Read by import.S. */
bool cpu_has_sve;

static unsigned written(uint32_t instruction)
{
    return instruction & 31;
}

static unsigned base_of(uint32_t instruction)
{
    return instruction >> 5 & 31;
}

static intptr_t signed_field(uint32_t field, unsigned bits)
{
    return (int32_t)(field << (32 - bits)) >> (32 - bits);
}

static uint32_t adrp(unsigned target, const uint32_t *place, const void *address)
{
    uint32_t pages = (uint32_t)((uintptr_t)address / PAGE - (uintptr_t)place / PAGE);

    return ADRP | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | target;
}

static uint32_t ldr(unsigned target, unsigned base, const void *address)
{
    return LDR | (uint32_t)((uintptr_t)address % PAGE / 8) << 10 | base << 5 | target;
}

void cpu_write_stub(void *stub, const struct import *import)
{
    uint32_t *code = stub;

    cpu_has_sve = getauxval(AT_HWCAP) & HWCAP_SVE;
    code[0] = adrp(IP0, code, import);
    code[1] = ldr(IP1, IP0, import);
    code[2] = ADD | (uint32_t)((uintptr_t)import % PAGE) << 10 | IP0 << 5 | IP0;
    code[3] = BR | IP1 << 5;
}

/* The nearest instruction of this kind, before `place`, that writes the register or one that is
 * copied to it; NULL if there is none. */
static const uint32_t *source_of(struct range code, const uint32_t *place, unsigned number,
                                 uint32_t mask, uint32_t kind)
{
    for (const uint32_t *first = place - FURTHEST;
         --place >= first && (uintptr_t)place >= code.start;) {
        if (written(*place) != number)
            continue;
        if ((*place & mask) == kind)
            return place;
        if ((*place & MOV_MASK) == MOV)
            number = *place >> 16 & 31;
    }
    return NULL;
}

static uintptr_t slot_read_by(const uint32_t *page, const uint32_t *load)
{
    intptr_t pages = signed_field((*page >> 5 & 0x7ffff) << 2 | (*page >> 29 & 3), 21);

    return ((uintptr_t)page / PAGE + (uintptr_t)pages) * PAGE +
           (uintptr_t)(*load >> 10 & 0xfff) * 8;
}

/* The word from which the register of a `br` or `blr` seems to come, or 0. */
static uintptr_t slot_used_by(struct range code, const uint32_t *branch)
{
    const uint32_t *load = source_of(code, branch, base_of(*branch), LDR_MASK, LDR);
    const uint32_t *page = load ? source_of(code, load, base_of(*load), ADRP_MASK, ADRP) : NULL;

    return page ? slot_read_by(page, load) : 0;
}

/* A TLS descriptor's call may lose no register, but its `ldr` is never of a function's slot. A `br`
 * may be a jump within the function, unless it uses one of the registers for veneers. */
bool cpu_next_slot_call(struct range code, struct range slots, struct slot_call *call)
{
    const uint32_t *place = (const uint32_t *)(call->place ? call->place + 4 : code.start);

    for (; (uintptr_t)(place + 1) <= code.end; place++) {
        bool jumps = *place == (BR | IP0 << 5) || *place == (BR | IP1 << 5);

        if (!jumps && ((*place & BR_MASK) != BLR || base_of(*place) == 30))
            continue;
        *call = (struct slot_call){(uintptr_t)place, slot_used_by(code, place)};
        if (range_holds(slots, call->slot))
            return true;
    }
    return false;
}

/* A site's stub leaves the effect of any branch as it was. */
bool cpu_confirm_call(struct slot_call call, const struct frame_tables *tables,
                      struct range *unread)
{
    (void)call;
    (void)tables;
    (void)unread;
    return true;
}

bool cpu_divert_call(struct slot_call call, const uintptr_t *word, uintptr_t stub, uint32_t *bytes)
{
    intptr_t distance = (intptr_t)(stub - call.place) / 4;

    (void)word;
    *bytes = ((*(const uint32_t *)call.place & BR_MASK) == BLR ? BL : B) |
             ((uint32_t)distance & ~B_MASK);
    return signed_field(*bytes, 26) == distance;
}

void cpu_write_site_stub(void *stub, struct slot_call call, const uintptr_t *word)
{
    uint32_t *code = stub;
    unsigned used = base_of(*(const uint32_t *)call.place), spare = used == IP0 ? IP1 : IP0;

    code[0] = adrp(spare, &code[0], (const void *)call.slot);
    code[1] = ldr(spare, spare, (const void *)call.slot);
    code[2] = CMP | used << 16 | spare << 5;
    code[3] = B_NE | 4 << 5;
    code[4] = adrp(spare, &code[4], word);
    code[5] = ldr(spare, spare, word);
    code[6] = BR | spare << 5;
    code[7] = BR | used << 5;
}

static bool loads_word(const uint32_t *code)
{
    return (code[0] & ADRP_MASK) == ADRP && (code[1] & LDR_MASK) == LDR &&
           base_of(code[1]) == written(code[0]) && (written(code[0]) | 1) == IP1;
}

uintptr_t cpu_way_of_call(struct range code, uintptr_t end)
{
    const uint32_t *call = (const uint32_t *)end - 1;

    if (end % 4 || !range_holds(code, (uintptr_t)call))
        return 0;
    if ((*call & BR_MASK) == BLR) {
        uintptr_t slot = slot_used_by(code, call);

        return slot > code.end ? slot : 0;
    }

    const uint32_t *target = call + signed_field(*call, 26), *stub = target;

    if ((*call & B_MASK) != BL || !sys_readable((uintptr_t)target, STUB_BYTES))
        return 0;
    if (!range_holds(code, (uintptr_t)target))
        return loads_word(target + 4) ? slot_read_by(target + 4, target + 5) : 0;
    stub += *stub == BTI_C;
    return loads_word(stub) && written(stub[1]) == IP1 ? slot_read_by(stub, stub + 1)
                                                       : (uintptr_t)target;
}
