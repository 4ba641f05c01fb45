/* Recognizes the few instructions that calls and PLT stubs are made of. They are little-endian on
 * aarch64 even where its data are not. */
#include "report/image/machine.h"

#include "gmonfmt/cursor.h"
#include "report/base/address_search.h"

#include <elf.h>

#define X86_CALL 0xe8
#define X86_CALL_SIZE 5
#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_MOVE_TO_R11D "\x41\xbb"
#define X86_BND "\xf2"
#define X86_JUMP_THROUGH_RIP "\xff\x25"
#define X86_CALL_THROUGH_RIP "\xff\x15"
#define X86_INDIRECT 0xff
#define X86_MODRM_OPERATION 0x38
#define X86_MODRM_CALL 0x10
#define X86_STUB_ALIGN 8

#define A64_SIZE 4
#define A64_BTI_C "\x5f\x24\x03\xd5"
#define A64_IS_B(word) (((word)&0xfc000000) == 0x14000000)
#define A64_IS_BL(word) (((word)&0xfc000000) == 0x94000000)
#define A64_IS_BLR(word) (((word)&0xfffffc1f) == 0xd63f0000)
#define A64_IS_ADRP_X16(word) (((word)&0x9f00001f) == 0x90000010)
#define A64_IS_LDR_X17_X16(word) (((word)&0xffc003ff) == 0xf9400211)
#define A64_PAGE 4096

const struct code_range *code_section_at(const struct image_code *code, uint64_t address)
{
    const struct code_range *section =
        address_find(code->sections, sizeof *code->sections, code->section_count, address);

    return section && address < section->end ? section : NULL;
}

bool machine_is_marker(uint16_t machine, const struct symbol *symbol)
{
    return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) &&
           symbol->name[0] == '$' && symbol->binding == STB_LOCAL && symbol->type == STT_NOTYPE;
}

uint64_t machine_entry(uint16_t machine, const struct symbol *symbol)
{
    bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;

    return is_function && (machine == EM_ARM || machine == EM_MIPS) ? symbol->address & ~1ULL
                                                                    : symbol->address;
}

static bool is_x86(const struct image_code *code)
{
    return code->machine == EM_X86_64 || code->machine == EM_386;
}

/* Empty if the address is not among the section's bytes. */
static struct cursor cursor_at(const struct code_range *section, uint64_t address)
{
    if (!section->bytes || address < section->start || address >= section->end)
        return (struct cursor){.bytes = (const unsigned char *)""};
    return (struct cursor){
        .bytes = section->bytes,
        .offset = address - section->start,
        .end = section->end - section->start,
    };
}

static bool skip(struct cursor *cursor, const char *instruction)
{
    size_t size = strlen(instruction);

    return cursor_left(cursor) >= size &&
           memcmp(cursor->bytes + cursor->offset, instruction, size) == 0 &&
           cursor_bytes(cursor, size);
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = 1ULL << (bits - 1);

    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* An x86 displacement, which counts from the end of the instruction. */
static bool read_relative(struct cursor *cursor, uint64_t section_start, uint64_t *address)
{
    uint64_t displacement = sign_extend(cursor_number(cursor, 4), 32);

    *address = section_start + cursor->offset + displacement;
    return !cursor->overrun;
}

bool machine_direct_call(const struct image_code *code, const struct code_range *section,
                         uint64_t address, uint64_t *target)
{
    struct cursor cursor = cursor_at(section, address);

    if (is_x86(code) && cursor_number(&cursor, 1) == X86_CALL)
        return read_relative(&cursor, section->start, target);
    if (code->machine != EM_AARCH64 || address % A64_SIZE != 0)
        return false;

    uint32_t word = cursor_number(&cursor, A64_SIZE);
    *target = address + sign_extend(word, 26) * A64_SIZE;
    return A64_IS_BL(word);
}

bool machine_direct_transfer(const struct image_code *code, const struct code_range *section,
                             uint64_t address, uint64_t *target)
{
    struct cursor cursor = cursor_at(section, address);

    return machine_direct_call(code, section, address, target) ||
           (code->machine == EM_AARCH64 && address % A64_SIZE == 0 &&
            A64_IS_B(cursor_number(&cursor, A64_SIZE)));
}

bool machine_call_through_slot(const struct image_code *code, const struct code_range *section,
                               uint64_t address, uint64_t *slot)
{
    struct cursor cursor = cursor_at(section, address);

    return code->machine == EM_X86_64 && skip(&cursor, X86_CALL_THROUGH_RIP) &&
           read_relative(&cursor, section->start, slot);
}

bool machine_is_decoded(const struct image_code *code)
{
    return is_x86(code) || code->machine == EM_AARCH64;
}

static bool is_x86_indirect_call(const struct code_range *section, uint64_t address)
{
    struct cursor cursor = cursor_at(section, address);

    return cursor_number(&cursor, 1) == X86_INDIRECT &&
           (cursor_number(&cursor, 1) & X86_MODRM_OPERATION) == X86_MODRM_CALL;
}

bool machine_may_follow_call(const struct image_code *code, uint64_t address)
{
    const struct code_range *section = code_section_at(code, address);
    uint64_t target;

    if (!section || !section->bytes)
        return true;
    if (is_x86(code)) /* directly, through the GOT, or through a register */
        return machine_direct_call(code, section, address - X86_CALL_SIZE, &target) ||
               is_x86_indirect_call(section, address - 6) ||
               is_x86_indirect_call(section, address - 2);
    if (code->machine != EM_AARCH64)
        return true;

    struct cursor cursor = cursor_at(section, address - A64_SIZE);
    uint32_t word = cursor_number(&cursor, A64_SIZE);
    return A64_IS_BL(word) || A64_IS_BLR(word);
}

static bool x86_stub_slot(struct cursor *cursor, uint64_t section_start, uint64_t *slot)
{
    skip(cursor, X86_ENDBR64);
    if (skip(cursor, X86_MOVE_TO_R11D)) /* mold passes the index of the stub */
        cursor_bytes(cursor, 4);
    skip(cursor, X86_BND);
    return skip(cursor, X86_JUMP_THROUGH_RIP) && read_relative(cursor, section_start, slot);
}

static bool aarch64_stub_slot(struct cursor *cursor, uint64_t section_start, uint64_t *slot)
{
    skip(cursor, A64_BTI_C);
    uint64_t page = (section_start + cursor->offset) / A64_PAGE;
    uint32_t adrp = cursor_number(cursor, A64_SIZE);
    uint32_t load = cursor_number(cursor, A64_SIZE);

    page += sign_extend((adrp >> 5) << 2 | (adrp >> 29 & 3), 21);
    *slot = page * A64_PAGE + (load >> 10 & 0xfff) * sizeof(uint64_t);
    return A64_IS_ADRP_X16(adrp) && A64_IS_LDR_X17_X16(load);
}

bool machine_stub_slot(const struct image_code *code, const struct code_range *section,
                       uint64_t address, uint64_t *slot)
{
    struct cursor cursor = cursor_at(section, address);

    if (code->machine == EM_X86_64)
        return address % X86_STUB_ALIGN == 0 && x86_stub_slot(&cursor, section->start, slot);
    return code->machine == EM_AARCH64 && address % A64_SIZE == 0 &&
           aarch64_stub_slot(&cursor, section->start, slot);
}
