/* What each arch/<cpu>/ supplies for counting imports, in import.S and import_code.c.
 * Fit for a signal handler. */
#ifndef MCOUNT_IMPORTS_PORT_H
#define MCOUNT_IMPORTS_PORT_H

#include "mcount/imports/import.h"

#define STUB_BYTES 32

extern const struct import_port {
    uint32_t plt_relocation, address_relocation;
    bool sites_need_stubs; /* each call that does not use the PLT needs one of its own */
} cpu_imports;

/* Where stubs go, to be counted or not. These do not follow C's conventions. */
void cpu_import(void);
void cpu_import_uncounted(void);

/* The first misses as a hook does, with this for the callee, and a struct import_call for the
 * caller. */
extern const char cpu_import_missed[] __attribute__((visibility("hidden")));

void cpu_write_stub(void *stub, const struct import *import);

/* Four bytes of an instruction that calls or jumps to the address in `slot`, or loads it for that
 * purpose alone. */
struct slot_call {
    uintptr_t place, slot;
};

/* Steps a zeroed `call` through all that looks like one in `code`, with its slot in `slots`. */
bool cpu_next_slot_call(struct range code, struct range slots, struct slot_call *call);

/* Whether what was found may be changed. `unread` is zeroed to begin with, and keeps what is left
 * of a function from one call to the next, by rising address. */
bool cpu_confirm_call(struct slot_call call, const struct frame_tables *tables,
                      struct range *unread);

/* The four bytes that make the call use `word` instead, by way of `stub` if sites need stubs;
 * false if that is out of reach. */
bool cpu_divert_call(struct slot_call call, const uintptr_t *word, uintptr_t stub, uint32_t *bytes);
void cpu_write_site_stub(void *stub, struct slot_call call, const uintptr_t *word);

/* Where the call that ends at `end`, in `code`, goes: the word that it or its PLT stub jumps
 * through, or else the function, as before any thunk took it over. 0 if there is no such call, or
 * it uses a pointer. */
uintptr_t cpu_way_of_call(struct range code, uintptr_t end);

#endif
