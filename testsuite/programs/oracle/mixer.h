/* Shared by the two halves of a small C program with a cycle, statics, clones and inlined code. */
#ifndef MIXER_H
#define MIXER_H

struct state {
    unsigned seed, rounds, spare;
};

extern volatile unsigned sink;

unsigned is_even(unsigned number);
unsigned is_odd(unsigned number);
unsigned factorial(unsigned number);
void stir(unsigned rounds);

static inline unsigned scramble(unsigned value, unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        value = value * 1664525 + (value >> 7) + i;
    return value;
}

#endif
