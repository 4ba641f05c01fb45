/* A job for calibrating the diff's gate: stages that strain different parts of a machine, so that
 * its load does not slow them all alike. `mix` takes about a fifth of the time, and the second
 * argument is the percentage of work to add to it. */
#include "job.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define STAGE __attribute__((noipa)) static
#define CELLS (1 << 16)
#define KEYS 1000

static uint32_t cells[CELLS];
static volatile double sink;

static uint32_t next(uint32_t state)
{
    return state * 1664525 + 1013904223;
}

STAGE void mix(long steps)
{
    uint32_t state = 1;

    for (long i = 0; i < steps; i++)
        state = next(state ^ state >> 7);
    sink = state;
}

STAGE void chase(void)
{
    uint32_t at = 0;

    for (int i = 0; i < 12000; i++)
        at = cells[at];
    sink = at;
}

STAGE void integrate(void)
{
    double sum = 0;

    for (int i = 1; i < 30000; i++)
        sum += sin(i) / i;
    sink = sum;
}

static int compare(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(uint32_t));
}

STAGE void sort(uint32_t state)
{
    uint32_t keys[KEYS];

    for (int i = 0; i < KEYS; i++)
        keys[i] = state = next(state);
    qsort(keys, KEYS, sizeof *keys, compare);
    sink = keys[0];
}

STAGE void format(void)
{
    char text[32];

    for (int i = 0; i < 1000; i++)
        sink = snprintf(text, sizeof text, "%g", i / 7.0);
}

int main(int argc, char **argv)
{
    long rounds = 2 * job_size(argc, argv), extra = argc > 2 ? atol(argv[2]) : 0;

    for (uint32_t i = 0; i < CELLS; i++)
        cells[i] = next(i) % CELLS;
    for (long round = 0; round < rounds; round++) {
        mix(1100 * (100 + extra));
        chase();
        integrate();
        sort(round);
        format();
    }
    job_finish("mix", rounds);
}
