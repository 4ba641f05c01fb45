/* Keeps the program's idea of the sampling signal, and acts on it for signals that are not ours. */
#include "mcount/wrap/signals.h"

#include "mcount/arch/port.h"
#include "mcount/base/lock.h"
#include "mcount/process.h"
#include "mcount/settings.h"
#include "mcount/thread.h"

/* glibc keeps these two, for cancellation and for setuid, and lets no thread block them. */
#define LIBC_SIGNALS (SIGNAL_BIT(32) | SIGNAL_BIT(33))
#define UNBLOCKABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

/* libc's sigaction, under its other name. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

static struct {
    uint64_t bit;              /* 0 before start-up */
    struct sigaction action;   /* under the lock */
    bool has_small_stacks;     /* under the lock */
    bool handler_blocks[NSIG]; /* the program put the sampling signal in that handler's mask */
} program;

static uint64_t *word_of(sigset_t *set)
{
    return (uint64_t *)set;
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Our handler stands in for the program's, so it takes that one's flags. It stays off alternate
 * stacks until there is a need: a program that expects no signal there may have one that is too
 * small, or that it has freed. */
static void install(void)
{
    int flags = has_handler(&program.action) ? program.action.sa_flags & (SA_RESTART | SA_ONSTACK)
                                             : SA_RESTART;
    struct sigaction ours = {.sa_sigaction = cpu_signal_entry,
                             .sa_flags =
                                 flags | SA_SIGINFO | (program.has_small_stacks ? SA_ONSTACK : 0)};

    *word_of(&ours.sa_mask) = UINT64_MAX;
    libc_sigaction(settings.signal, &ours, NULL);
}

/* A host that bypasses the wrappers may have put its own handler in place of ours. */
static void reinstall(void)
{
    if (kernel_handler(settings.signal) == (uintptr_t)cpu_signal_entry)
        install();
}

void signals_start(void)
{
    libc_sigaction(settings.signal, NULL, &program.action);
    install();
    program.bit = SIGNAL_BIT(settings.signal);
}

void signals_use_alternate_stacks(void)
{
    lock_acquire();
    if (!program.has_small_stacks) {
        program.has_small_stacks = true;
        reinstall();
    }
    lock_release();
}

int signals_number(void)
{
    return program.bit ? settings.signal : 0;
}

/* False in the child of a vfork, which must not change its parent's idea of the signal. */
static bool swap_action(const struct sigaction *action, struct sigaction *old)
{
    struct guard guard;

    if (!process_enter(&guard))
        return false;

    bool ours = process_is_ours();

    if (ours) {
        lock_acquire();
        *old = program.action;
        if (action) {
            program.action = *action;
            reinstall();
        }
        lock_release();
    }
    guard_leave(&guard);
    return ours;
}

/* A handler that blocked samples would have its time charged to the code that it interrupted.
 * That is the lesser harm only on an alternate stack, which may have no room for two signals. */
static int set_real_action(int number, struct sigaction *action, struct sigaction *old)
{
    bool blocks =
        action && *word_of(&action->sa_mask) & program.bit && !(action->sa_flags & SA_ONSTACK);
    int saved_errno = errno;

    if (blocks)
        *word_of(&action->sa_mask) &= ~program.bit;

    int error = libc_sigaction(number, action, old) == 0 ? 0 : errno;

    errno = saved_errno;
    if (error)
        return error;
    if (program.handler_blocks[number])
        *word_of(&old->sa_mask) |= program.bit;
    if (action)
        program.handler_blocks[number] = blocks;
    return 0;
}

int signals_set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0}, before = {0};
    int error = 0;

    if (!program.bit || number != settings.signal || !swap_action(action ? &wanted : NULL, &before))
        error = set_real_action(number, action ? &wanted : NULL, &before);
    if (!error && old)
        *old = before;
    return error;
}

void signals_reclaim(struct guard *guard)
{
    stack_t alternate = {0};

    /* With a handler of its own, the program may be inside it. */
    if (guard->mask & program.bit && !guest.holding_back && program.action.sa_handler == SIG_DFL &&
        SYS(sigaltstack, NULL, &alternate) == 0 && !(alternate.ss_flags & SS_ONSTACK))
        guard->mask &= ~program.bit;
}

/* See hold_back. */
static void run_clock(bool running)
{
    struct guard guard;

    if (!process_enter(&guard))
        return;
    if (guest.thread && process_is_ours()) {
        clock_stop(&guest.thread->sampler.clock);
        if (running)
            clock_start(&guest.thread->sampler.clock);
    }
    guest.holding_back = !running;
    guard_leave(&guard);
}

/* Whether the program takes the signal to be blocked, given the real mask. siglongjmp, setcontext
 * and bare system calls restore a mask without telling us, but then the signals that were blocked
 * along with ours are no longer all blocked. */
static bool seems_blocked(uint64_t blocked_set, uint64_t mask)
{
    return blocked_set && !(blocked_set & ~(mask | program.bit | UNBLOCKABLE));
}

int signals_set_mask(int how, const sigset_t *set, sigset_t *old)
{
    uint64_t blocked_before = guest.blocked_set;
    uint64_t signals = set ? *(const uint64_t *)set & ~LIBC_SIGNALS : 0;
    bool named = signals & program.bit;

    if (set && (how == SIG_SETMASK || (named && (how == SIG_BLOCK || how == SIG_UNBLOCK)))) {
        guest.blocked_set = named && how != SIG_UNBLOCK ? signals : 0;
        if (guest.holding_back && how != SIG_BLOCK)
            run_clock(true);
    } else if (how == SIG_UNBLOCK) {
        guest.blocked_set &= ~signals;
    }
    if (how != SIG_UNBLOCK)
        signals &= ~program.bit;

    long result = SYS(rt_sigprocmask, how, set ? &signals : NULL, old, sizeof signals);

    if (result == 0 && old && seems_blocked(blocked_before, *word_of(old)))
        *word_of(old) |= program.bit;
    return (int)-result;
}

/* The program has blocked the signal, perhaps to wait for it in another thread. So this thread
 * blocks it after all, at the price of its samples, and sends it again. */
static void hold_back(int number, siginfo_t *info, ucontext_t *context)
{
    long pid = SYS(getpid);

    run_clock(false);
    *word_of(&context->uc_sigmask) |= program.bit;
    if (info->si_code == SI_TKILL)
        SYS(tgkill, pid, SYS(gettid), number);
    else if (SYS(rt_sigqueueinfo, pid, number, info) != 0)
        SYS(kill, pid, number); /* only the first thread may pass on the sender's name */
}

/* Not inlined, so that samples do not pay for its stack. */
static __attribute__((noinline)) void pass_on(int number, siginfo_t *info, ucontext_t *context)
{
    static const struct sigaction default_action = {.sa_handler = SIG_DFL};
    uint64_t mask = *word_of(&context->uc_sigmask);
    struct sigaction action = default_action;

    /* If the context has it blocked, it came during sigsuspend or the like, which allowed it. */
    if (!(mask & program.bit)) {
        if (seems_blocked(guest.blocked_set, mask)) {
            hold_back(number, info, context);
            return;
        }
        if (guest.holding_back)
            run_clock(true);
    }
    swap_action(NULL, &action);
    if (action.sa_handler == SIG_DFL && number != SIGURG && number != SIGWINCH) {
        libc_sigaction(number, &default_action, NULL);
        SYS(tgkill, SYS(getpid), SYS(gettid), number);
    }
    if (!has_handler(&action))
        return;
    if (action.sa_flags & SA_RESETHAND)
        swap_action(&default_action, &action);
    mask |= *word_of(&action.sa_mask) | (action.sa_flags & SA_NODEFER ? 0 : program.bit);
    SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

void signals_handle(int number, siginfo_t *info, void *context)
{
    if (clock_sent(info))
        process_take_sample(info, context);
    else
        pass_on(number, info, context);
}
