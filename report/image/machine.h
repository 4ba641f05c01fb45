/* What differs between CPUs in symbols and instructions. Instructions are decoded for x86 and
 * aarch64 only. */
#ifndef REPORT_IMAGE_MACHINE_H
#define REPORT_IMAGE_MACHINE_H

#include "report/image/image.h"

/* NULL outside the code. */
const struct code_range *code_section_at(const struct image_code *code, uint64_t address);

/* Whether a symbol only tells a disassembler what kind of bytes follow. */
bool machine_is_marker(uint16_t machine, const struct symbol *symbol);

/* A symbol's address without the bit that selects an instruction set. */
uint64_t machine_entry(uint16_t machine, const struct symbol *symbol);

/* Whether the bytes at `address` read as a direct call, and to where. */
bool machine_direct_call(const struct image_code *code, const struct code_range *section,
                         uint64_t address, uint64_t *target);

/* The same, but on aarch64 a plain branch counts too: it may be a tail call. */
bool machine_direct_transfer(const struct image_code *code, const struct code_range *section,
                             uint64_t address, uint64_t *target);

/* Whether they read as a call through a GOT slot, as on x86-64, and through which. */
bool machine_call_through_slot(const struct image_code *code, const struct code_range *section,
                               uint64_t address, uint64_t *slot);

/* Whether the functions above can find anything in this code. */
bool machine_is_decoded(const struct image_code *code);

/* False only if `address` is in code and what precedes it is surely no call to mcount. */
bool machine_may_follow_call(const struct image_code *code, uint64_t address);

/* Whether a PLT stub starts at `address`, and through which GOT slot it jumps. */
bool machine_stub_slot(const struct image_code *code, const struct code_range *section,
                       uint64_t address, uint64_t *slot);

#endif
