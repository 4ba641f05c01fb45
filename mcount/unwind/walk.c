/* Steps from frame to frame by .eh_frame, and by frame pointers where there is none. */
#include "mcount/unwind/walk.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/image/permanent.h"
#include "mcount/image/registry.h"

#include <string.h>

/* A frame pointer further than this from the stack pointer is taken to be some other value. */
#define LARGEST_FRAME ((uintptr_t)1 << 20)

enum outcome {
    STEPPED,
    REACHED_END,
    LOST
};

static const struct mapping *mapping_at(struct walker *walker, uintptr_t address)
{
    const struct mapping *permanent = permanent_find(address);
    size_t known = smaller(walker->plugin_count, WALK_PLUGINS), i = 0;

    if (permanent)
        return permanent;
    while (i < known && !range_holds(walker->plugins[i].mapping.range, address))
        i++;
    if (i == known) {
        i = walker->plugin_count++ % WALK_PLUGINS;
        lock_acquire();
        walker->plugins[i].found =
            plugins_find(address, LOOKUP_SAMPLE, &walker->plugins[i].mapping);
        lock_release();
    }
    return walker->plugins[i].found ? &walker->plugins[i].mapping : NULL;
}

static const struct step *step_at(struct walker *walker, const struct mapping *mapping,
                                  uintptr_t address)
{
    struct step *step = &walker->steps[(address ^ address >> 7) % WALK_STEPS];
    struct frame_entry *entry = &walker->entry;

    if (step->address == address && step->last_walk >= walker->walks)
        return step;
    step->last_walk = 0;
    if (!entries_find(&mapping->tables, address, entry) || entry->return_column >= CPU_REGISTERS ||
        !rules_at(entry, mapping->tables.frames.start, address, &walker->scratch, &step->rules))
        return NULL;
    step->address = address;
    step->last_walk = mapping->permanent ? UINT64_MAX : walker->walks;
    step->function = entry->function.start;
    step->return_column = (uint8_t)entry->return_column;
    step->signal_frame = entry->signal_frame;
    return step;
}

static bool apply(struct frame *frame, struct rule rule, struct range tables, uintptr_t origin,
                  uintptr_t *value)
{
    struct cursor block = {tables.start + (uint32_t)rule.value, tables.end, false};

    switch (rule.kind) {
    case RULE_AT_OFFSET:
        return frame_load(frame, origin + (uintptr_t)rule.value, value);
    case RULE_IS_OFFSET:
        *value = origin + (uintptr_t)rule.value;
        return true;
    case RULE_IN_REGISTER:
        *value = frame->registers[(uint32_t)rule.value % CPU_REGISTERS];
        return (uint32_t)rule.value < CPU_REGISTERS;
    case RULE_AT_EXPRESSION:
        return frame_evaluate(frame, block, origin, value) && frame_load(frame, *value, value);
    case RULE_IS_EXPRESSION:
        return frame_evaluate(frame, block, origin, value);
    default:
        return false;
    }
}

static enum outcome step_by_rules(struct walker *walker, const struct step *step,
                                  struct range tables)
{
    const struct frame_rules *rules = &step->rules;
    struct frame *frame = &walker->frame;
    uintptr_t *caller = walker->caller_registers;
    uintptr_t cfa, sp = frame->registers[CPU_STACK_POINTER], pc = frame->pc;

    if (rules->registers[step->return_column].kind == RULE_UNDEFINED)
        return REACHED_END;
    if (!apply(frame, rules->cfa, tables, frame->registers[rules->cfa.base], &cfa))
        return LOST;
    memcpy(caller, frame->registers, sizeof frame->registers);
    caller[CPU_STACK_POINTER] = cfa;

    /* A register that cannot be recovered matters only if a later step needs it. */
    for (size_t i = 0; i < CPU_REGISTERS; i++)
        if (rules->registers[i].kind != RULE_UNCHANGED &&
            !apply(frame, rules->registers[i], tables, cfa, &caller[i]))
            caller[i] = 0;
    memcpy(frame->registers, caller, sizeof frame->registers);
    frame->pc = cpu_plain_address(caller[step->return_column]);
    frame->interrupted = step->signal_frame;

    /* Only a signal handler may have run on another stack. */
    if (!step->signal_frame &&
        (caller[CPU_STACK_POINTER] < sp || (caller[CPU_STACK_POINTER] == sp && frame->pc == pc)))
        return LOST;
    return STEPPED;
}

static void enter_context(struct frame *frame, const ucontext_t *context)
{
    frame->pc = cpu_context_registers(context, frame->registers);
    frame->interrupted = true;
}

/* On both CPUs the frame pointer points at its own saved value, with the return address above. */
static enum outcome step_by_frame_pointer(struct frame *frame)
{
    uintptr_t *registers = frame->registers;
    uintptr_t record = registers[CPU_FRAME_POINTER];

    if (record - registers[CPU_STACK_POINTER] > LARGEST_FRAME ||
        !frame_load(frame, record, &registers[CPU_FRAME_POINTER]) ||
        !frame_load(frame, record + sizeof record, &frame->pc))
        return LOST;
    registers[CPU_STACK_POINTER] = record + 2 * sizeof record;
    frame->pc = cpu_plain_address(frame->pc);
    frame->interrupted = false;
    return STEPPED;
}

/* Steps out of code that tables do not describe well: signal returns, PLT stubs, and the rest. */
static enum outcome step_without_rules(struct frame *frame)
{
    uintptr_t *registers = frame->registers;

    if (!sys_readable(frame->pc, CPU_CODE_PEEK))
        return step_by_frame_pointer(frame);

    const ucontext_t *context = cpu_signal_context(frame->pc, registers[CPU_STACK_POINTER]);

    if (context && sys_readable((uintptr_t)context, sizeof *context)) {
        enter_context(frame, context);
        return STEPPED;
    }
    if (!frame->interrupted || !cpu_in_stub(frame->pc))
        return step_by_frame_pointer(frame);

    /* A stub has no frame: everything is as the call left it. */
    frame->pc = registers[CPU_RETURN_COLUMN];
    frame->interrupted = false;
    if (CPU_CALL_PUSHES && !frame_load(frame, registers[CPU_STACK_POINTER], &frame->pc))
        return LOST;
    registers[CPU_STACK_POINTER] += CPU_CALL_PUSHES;
    return STEPPED;
}

void walk_stack(struct walker *walker, const ucontext_t *context, size_t most, struct stack *stack)
{
    struct frame *frame = &walker->frame;
    enum outcome outcome = STEPPED;
    uintptr_t inner_function = 0;

    walker->walks++;
    walker->plugin_count = 0;
    frame->readable_page = 0;
    enter_context(frame, context);
    stack->depth = 0;
    for (size_t steps = 0; outcome == STEPPED && steps < most; steps++) {
        uintptr_t address = frame->pc - !frame->interrupted;
        const struct mapping *mapping = mapping_at(walker, address);
        const struct step *step = mapping && most > 1 ? step_at(walker, mapping, address) : NULL;

        /* What a wrong table gave as a return address. */
        if (steps > 0 && !mapping && !sys_readable(address, 1))
            break;

        /* Which call site a recursion went through would make the paths grow exponentially. */
        if (step && step->function == inner_function)
            address = step->function;
        inner_function = step ? step->function : 0;

        /* The program's stacks do not show our wrappers. */
        if (steps == 0 || !in_runtime(address))
            stack->frames[stack->depth++] = (struct stack_frame){
                address, mapping,
                mapping ? mapping_location(mapping, address) : (struct location){0}};
        if (step && (!step->signal_frame || CPU_SIGNAL_FRAMES_HAVE_RULES))
            outcome = step_by_rules(walker, step, mapping->tables.frames);
        else if (most > 1)
            outcome = step_without_rules(frame);
        if (outcome == STEPPED && frame->pc < SMALLEST_PAGE)
            outcome = LOST;
    }
    stack->cut = outcome != REACHED_END;
}
