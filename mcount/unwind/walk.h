/* Walks the stack of an interrupted thread. It calls nothing that takes a lock of libc's, and
 * reads nothing that it has not checked, so it can neither deadlock nor crash. */
#ifndef MCOUNT_UNWIND_WALK_H
#define MCOUNT_UNWIND_WALK_H

#include "mcount/unwind/frame.h"
#include "mcount/unwind/rules.h"

#define DEEPEST_STACK 1024
#define WALK_PLUGINS 8
#define WALK_STEPS 128

struct stack_frame {
    uintptr_t address; /* inside the instruction that is running or calling */
    bool in_image;
    struct location location; /* if in_image */
};

struct stack {
    size_t depth;
    bool cut;                                 /* the outermost frame was not reached */
    struct stack_frame frames[DEEPEST_STACK]; /* the innermost first */
};

/* How to step out of the frame at one address. */
struct step {
    uintptr_t address;
    uint64_t last_walk; /* in which it may be used: a plugin may be gone by the next */
    uintptr_t function;
    uint8_t return_column;
    bool signal_frame;
    struct frame_rules rules;
};

/* A thread's working space, zeroed to begin with; its fields are private. */
struct walker {
    uint64_t walks;
    struct frame frame;
    uintptr_t caller_registers[CPU_REGISTERS];
    size_t plugin_count;
    struct {
        struct mapping mapping;
        bool found;
    } plugins[WALK_PLUGINS];
    struct frame_entry entry;
    struct rules_scratch scratch;
    struct step steps[WALK_STEPS];
};

/* Records up to `most` frames, and at least one. Inside a guard, without the lock, and with the
 * recording open. */
void walk_stack(struct walker *walker, const ucontext_t *context, size_t most, struct stack *stack);

#endif
