/* x86-64: runs code one instruction at a time, with a signal handler between each two. */
#ifndef TESTSUITE_STEPPING_H
#define TESTSUITE_STEPPING_H

#include "testsuite/programs/workload.h"

#include <signal.h>
#include <ucontext.h>

#define TRAP_FLAG 0x100

HELPER void on_each_step(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
}

HELPER void step_through(void (*function)(void))
{
    __asm__ volatile("pushf; orl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory");
    function();
    __asm__ volatile("pushf; andl %0, (%%rsp); popf" : : "i"(~TRAP_FLAG) : "memory", "cc");
}

HELPER const unsigned char *next_instruction(const void *context)
{
    return (const unsigned char *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

HELPER void stop_stepping(void *context)
{
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

#endif
