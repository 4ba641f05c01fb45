/* OpenMP regions of many shapes. A line "NAME SECONDS" on standard output is the time that the
 * program measured for that function. */
#include "testsuite/programs/waits/truth.h"

#include <omp.h>

/* Returns the CPU time that it took. */
COUNTED double work(double seconds)
{
    double start = thread_seconds();

    burn(seconds);
    return thread_seconds() - start;
}

COUNTED double share_out(double seconds)
{
    double used = 0;

#pragma omp parallel reduction(+ : used)
    used += work(seconds / omp_get_num_threads());
    return used;
}

/* The two have frames of one size, so only a return address tells their regions apart. */
#define CALLER(name, callee)                                                                       \
    COUNTED double name(double seconds)                                                            \
    {                                                                                              \
        return callee(seconds);                                                                    \
    }
CALLER(heavy, share_out)
CALLER(light, share_out)

SCENARIO(callers)
{
    double in_heavy = 0, in_light = 0;

    REPEAT (3) {
        in_heavy += heavy(0.08);
        in_light += light(0.04);
    }
    printf("heavy %f\nlight %f\n", in_heavy, in_light);
}

/* Each of the outer team's threads opens a region from a different function. */
SCENARIO(nested)
{
    double used[2];

    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    used[omp_get_thread_num()] = omp_get_thread_num() ? heavy(0.24) : light(0.12);
    printf("heavy %f\nlight %f\nnested %f\n", used[1], used[0], used[0] + used[1]);
}

COUNTED double spawn(double seconds)
{
    double used = 0;

#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 8; i++) {
#pragma omp task shared(used)
        {
            double own = work(seconds / 8);
#pragma omp atomic
            used += own;
        }
    }
    return used;
}
CALLER(many_tasks, spawn)
CALLER(few_tasks, spawn)

SCENARIO(tasks)
{
    printf("many_tasks %f\n", many_tasks(0.24));
    printf("few_tasks %f\n", few_tasks(0.12));
}

static double parts[4];

#define LOOP(name, directive)                                                                      \
    COUNTED void name(void)                                                                        \
    {                                                                                              \
        _Pragma(directive) for (int i = 0; i < 4; i++) parts[i] = work(0.03);                      \
    }
LOOP(dynamic_loop, "omp parallel for schedule(dynamic)")
LOOP(guided_loop, "omp parallel for schedule(monotonic : guided)")
LOOP(runtime_loop, "omp parallel for schedule(runtime)")

COUNTED void two_sections(void)
{
#pragma omp parallel sections
    {
#pragma omp section
        parts[0] = work(0.06);
#pragma omp section
        parts[1] = work(0.06);
    }
}

COUNTED void task_reduction(void)
{
    double used = 0;

#pragma omp parallel reduction(task, + : used)
    {
#pragma omp task in_reduction(+ : used)
        used += work(0.12 / omp_get_num_threads());
    }
    parts[0] = used;
}

#define TELL_PARTS(function)                                                                       \
    do {                                                                                           \
        memset(parts, 0, sizeof parts);                                                            \
        function();                                                                                \
        printf("%s %f\n", #function, parts[0] + parts[1] + parts[2] + parts[3]);                   \
    } while (0)

/* gcc opens each of these through a function of its own. */
SCENARIO(constructs)
{
    TELL_PARTS(dynamic_loop);
    TELL_PARTS(guided_loop);
    TELL_PARTS(runtime_loop);
    TELL_PARTS(two_sections);
    TELL_PARTS(task_reduction);
}

static void mark_time(double *readings)
{
#pragma omp parallel num_threads(2)
    readings[omp_get_thread_num()] = thread_seconds();
}

COUNTED void uneven(int working, int with_barrier)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == working)
            parts[0] = work(0.2);
        if (with_barrier) {
#pragma omp barrier
            parts[1 + omp_get_thread_num()] = 0;
        }
    }
}

/* Arguments: the thread that works, and whether a barrier comes before the region's end. */
SCENARIO(spinning)
{
    double before[2], after[2];

    mark_time(before);
    uneven(arguments[0][0] == '1', arguments[1][0] == '1');
    mark_time(after);
    printf("work %f\nspin %f\n", parts[0], after[0] + after[1] - before[0] - before[1] - parts[0]);
}

BURNER(alone)

SCENARIO(serial)
{
    double before[2], after[2];

    mark_time(before);
    alone(0.2);
    mark_time(after);
    printf("alone %f\nspin %f\n", after[0] - before[0], after[1] - before[1]);
}

COUNTED void doze(double seconds)
{
    nap(seconds);
}

/* One worker sleeps, and the two other threads wait for it. */
COUNTED void drowsy(void)
{
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 1)
        MEASURE(doze, 0.5);
}

SCENARIO(sleeping)
{
    drowsy();
}

LEAF(leaf)

/* Far more stacks than a thread remembers. */
COUNTED void descend(int depth)
{
    if (depth) {
        descend(depth - 1);
        descend(depth - 1);
        return;
    }
#pragma omp parallel num_threads(2)
    leaf();
}

SCENARIO(many_stacks)
{
    descend(10);
    callers(arguments);
}

/* libgomp's threads do not survive a fork, so the parent's region has none. */
SCENARIO(forked)
{
    pid_t child = 0;

    REPEAT (2) {
        if (repeated && (child = fork()))
            break;
        omp_set_num_threads(repeated ? 3 : 1);
        parts[0] = heavy(repeated ? 0.2 : 0.01);
    }
    if (child)
        await_success(child);
    else
        printf("heavy %f\n", parts[0]);
}
