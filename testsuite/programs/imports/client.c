/* Calls libservice.so and libc a known number of times, and checks what comes back. */
#include "testsuite/programs/imports/service.h"
#include "testsuite/programs/scenarios.h"
#include "testsuite/programs/time/refuse.h"

#include <gmonx.h>
#include <setjmp.h>
#include <signal.h>

#pragma weak gmonx_pause
#pragma weak gmonx_resume

__asm__(".symver old_versioned, versioned@FIRST");

void plugin_run(long calls);

static COUNTED void first_caller(void)
{
    REPEAT (300)
        CHECK(plain(1) == 2);
}

static COUNTED void second_caller(void)
{
    REPEAT (20)
        CHECK(plain(1) + plain(2) == 5);
}

static COUNTED void allocate(void)
{
    REPEAT (70) {
        char *volatile text = calloc(1, 8);
        volatile size_t length = strlen(text);
        CHECK(length == 0);
        free(text);
    }
}

static COUNTED void *call_all(void *unused)
{
    first_caller();
    second_caller();
    allocate();
    REPEAT (5)
        CHECK(chosen(1) == 2);
    REPEAT (6)
        CHECK(versioned(1) == 3);
    REPEAT (7)
        CHECK(old_versioned(1) == 2);
    REPEAT (8)
        CHECK(shared_inside(1) == 2);
    CHECK(calls_inside(100) == 100);
    return unused;
}

SCENARIO(threads)
{
    run_threads(4, call_all, NULL);
}

SCENARIO(arguments_pass)
{
    REPEAT (2) {
        errno = EDOM;
        CHECK(weigh(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1) == 171);
        CHECK(add_up(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.) == 45);
        CHECK(make_large(10).parts[7] == 17);
        CHECK(errno == EDOM);
    }
}

#ifdef TAKES_ADDRESSES
static int (*volatile stored)(int) = plain;

static COUNTED void compare(int (*pointer)(int))
{
    CHECK(pointer == stored && pointer == address_of_plain());
    CHECK(pointer == dlsym(RTLD_DEFAULT, "plain"));
}

SCENARIO(pointers)
{
    compare(plain);
    first_caller();

    /* A compiler may use one register for both. */
    REPEAT (2) {
        CHECK(calls_inside(1) + calls_inside(2) == 3);
        CHECK(dlsym(RTLD_DEFAULT, "calls_inside") == calls_inside);
    }
    compare(plain);
}
#endif

SCENARIO(twice)
{
    static jmp_buf place;
    static volatile int arrivals;

    if (setjmp(place) < 3) {
        arrivals++;
        longjmp(place, arrivals);
    }
    CHECK(arrivals == 3);
    REPEAT (2) {
        pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        if (child == 0)
            _exit(0);
        await_success(child);
    }
}

/* PLUGIN, to be found by this program's run path */
SCENARIO(caller_matters)
{
    Dl_info own, found;

    CHECK(dladdr(__start_scenarios, &own));
    REPEAT (2) {
        CHECK(dladdr(return_address(), &found) && found.dli_fbase == own.dli_fbase);
        CHECK(dlsym(RTLD_NEXT, "plain"));
        CHECK(dlopen(arguments[0], RTLD_LAZY));
    }
    CHECK(!dlopen("missing.so", RTLD_LAZY));
    CHECK(plain(1) == 2);
    CHECK(strstr(dlerror(), "missing.so"));
}

static void *idle(void *unused)
{
    return unused;
}

SCENARIO(wrapped)
{
    sigset_t mask;

    REPEAT (3) {
        run_threads(1, idle, NULL);
        CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
        CHECK(dlclose(open_plugin(NULL, RTLD_LAZY)) == 0);
        CHECK(time(NULL) > 0);
    }
    _exit(0);
}

static COUNTED int jumps_to_library(int value)
{
    return plain(value);
}

SCENARIO(tail_calls)
{
    REPEAT (9)
        CHECK(leaves_by_jump("12") == 12 && jumps_to_library(1) == 2);
}

static volatile int is_late;

static COUNTED int jumps_when_late(int value)
{
    return is_late ? plain(value) : value + 1;
}

static COUNTED void call_jumper(void)
{
    REPEAT (10000)
        CHECK(jumps_when_late(1) == 2);
}

/* The first jump comes when its caller has long been hot. */
SCENARIO(late_tail_calls)
{
    FOR_CPU_SECONDS (0.1)
        call_jumper();
    is_late = 1;
    call_jumper();
}

/* PLUGIN, which the loader need not seal */
SCENARIO(in_sandbox)
{
    refuse(SYS_mprotect, SECCOMP_RET_KILL);
    FIND(open_plugin(arguments[0], RTLD_LAZY), plugin_run)(5);
    first_caller();
}

SCENARIO(forks)
{
    first_caller();

    pid_t child = fork();

    if (child == 0) {
        second_caller();
        first_caller();
        exit(0);
    }
    await_success(child);
    first_caller();
}

SCENARIO(killed)
{
    first_caller();
    kill(getpid(), SIGKILL);
}

SCENARIO(paused)
{
    first_caller();
    gmonx_pause();
    FOR_CPU_SECONDS (0.05)
        first_caller();
    second_caller();
    gmonx_resume();
    second_caller();
}

static COUNTED long call_often(double seconds)
{
    long calls = 0;

    FOR_CPU_SECONDS (seconds)
        for (int i = 0; i < 10000; i++)
            calls += plain(0);
    return calls;
}

/* Prints how many calls it made. */
SCENARIO(busy)
{
    printf("%ld\n", call_often(0.4));
}

SCENARIO(long_calls)
{
    REPEAT (3)
        CHECK(calls_inside(30000000) == 30000000);
}

/* libc has one version for both of the last two. */
SCENARIO(long_strings)
{
    static char text[1 << 20], copy[sizeof text];
    volatile size_t length = sizeof text - 1;

    memset(text, 'a', length);
    FOR_CPU_SECONDS (0.1)
        length = strlen(text);
    FOR_CPU_SECONDS (0.1)
        memcpy(copy, text, length);
    FOR_CPU_SECONDS (0.1)
        memmove(copy, text, length);
    CHECK(strcmp(copy, text) == 0);
}

/* ROUNDS lazy|now|deep PLUGIN...: in each round, the Nth makes N calls. */
SCENARIO(plugins)
{
    int flags = strcmp(arguments[1], "now") == 0 ? RTLD_NOW : RTLD_LAZY;

    if (strcmp(arguments[1], "deep") == 0)
        flags |= RTLD_DEEPBIND;
    REPEAT (atol(arguments[0])) {
        for (int i = 2; arguments[i]; i++) {
            void *plugin = open_plugin(arguments[i], flags);

            FIND(plugin, plugin_run)(i - 1);
            CHECK(dlclose(plugin) == 0);
        }
    }
}
