/* Makes a program and a classic profile of it, with a call graph of a given shape:
 *
 *     call_graph [-g] [-4] [-B] SHAPE FUNCTIONS SEED NAME
 *     as -o NAME.o NAME.s && ld -e 0x100000 -Ttext=0x100000 -o NAME NAME.o
 *     gprofx NAME NAME.gmon
 *
 * -g adds source lines; -4 and -B are for CPUs with 4-byte pointers and big-endian ones. The same
 * arguments always give the same files. Each shape but `tangle` and `chain` has five arcs to a
 * function. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT_START 0x100000
#define FUNCTION_BYTES 32
#define BIN_BYTES 4
#define ARCS_PER_FUNCTION 5
#define RATE 100

struct generator {
    FILE *profile;
    uint64_t random;
    uint32_t functions;
    unsigned pointer_size;
    bool big_endian, lines;
};

struct shape {
    const char *name;
    void (*write_arcs)(struct generator *generator);
};

/* SplitMix64 */
static uint32_t below(struct generator *generator, uint32_t limit)
{
    uint64_t mixed = generator->random += 0x9e3779b97f4a7c15;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((mixed ^ mixed >> 31) % limit);
}

static void put(struct generator *generator, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        putc((int)(value >> 8 * (generator->big_endian ? size - 1 - i : i) & 0xff),
             generator->profile);
}

static uint64_t address_of(uint32_t function)
{
    return TEXT_START + (uint64_t)function * FUNCTION_BYTES;
}

static void put_arc(struct generator *generator, uint32_t caller, uint32_t callee, uint32_t count)
{
    put(generator, 1, 1);
    put(generator, address_of(caller) + 16, generator->pointer_size);
    put(generator, address_of(callee) + 8, generator->pointer_size);
    put(generator, count, 4);
}

/* Arcs to later functions only, so that they close no cycle. */
static void put_forward_arcs(struct generator *generator, unsigned per_function)
{
    for (uint32_t caller = 0; caller + 1 < generator->functions; caller++) {
        for (unsigned i = 0; i < per_function; i++) {
            uint32_t callee = caller + 1 + below(generator, generator->functions - caller - 1);

            put_arc(generator, caller, callee, 1 + below(generator, 1000));
        }
    }
}

static void write_acyclic(struct generator *generator)
{
    put_forward_arcs(generator, ARCS_PER_FUNCTION);
}

static void write_random(struct generator *generator)
{
    for (uint32_t i = 0; i < ARCS_PER_FUNCTION * generator->functions; i++) {
        uint32_t callee = 1 + below(generator, generator->functions - 1);

        put_arc(generator, i / ARCS_PER_FUNCTION, callee, 1 + below(generator, 1000));
    }
}

static void write_fan_in(struct generator *generator)
{
    for (uint32_t i = 0; i + 1 < generator->functions; i++)
        put_arc(generator, i, generator->functions - 1, generator->functions - i);
    put_forward_arcs(generator, ARCS_PER_FUNCTION - 1);
}

static void write_fan_out(struct generator *generator)
{
    for (uint32_t i = 1; i < generator->functions; i++)
        put_arc(generator, 0, i, i);
    put_forward_arcs(generator, ARCS_PER_FUNCTION - 1);
}

static void write_chain(struct generator *generator)
{
    for (uint32_t i = 1; i < generator->functions; i++)
        put_arc(generator, i - 1, i, 1);
}

static void write_ring(struct generator *generator)
{
    put_forward_arcs(generator, ARCS_PER_FUNCTION - 1);
    write_chain(generator);
    put_arc(generator, generator->functions - 1, 1, 1);
}

/* Small cycles, calls to self, repeated arcs, counts of 0, and so few different counts that many
 * rows tie. */
static void write_tangle(struct generator *generator)
{
    static const uint32_t counts[] = {0, 1, 1, 1, 2, 2, 3, 10, 10, 1000};
    uint32_t total = generator->functions + below(generator, 2 * generator->functions);

    for (uint32_t i = 0; i < total; i++) {
        uint32_t caller = below(generator, generator->functions);
        uint32_t callee = caller + below(generator, 9);

        callee = (callee + generator->functions - 2) % generator->functions;
        put_arc(generator, caller, callee, counts[below(generator, 10)]);
    }
}

static const struct shape shapes[] = {
    {"acyclic", write_acyclic}, {"random", write_random}, {"fan-in", write_fan_in},
    {"fan-out", write_fan_out}, {"ring", write_ring},     {"chain", write_chain},
    {"tangle", write_tangle},
};

static void write_histogram(struct generator *generator)
{
    uint32_t bins = generator->functions * (FUNCTION_BYTES / BIN_BYTES);

    fwrite("gmon", 1, 4, generator->profile);
    put(generator, 1, 4);
    fwrite((char[12]){0}, 1, 12, generator->profile);
    put(generator, 0, 1);
    put(generator, address_of(0), generator->pointer_size);
    put(generator, address_of(generator->functions), generator->pointer_size);
    put(generator, bins, 4);
    put(generator, RATE, 4);
    fwrite("seconds\0\0\0\0\0\0\0\0s", 1, 16, generator->profile);
    for (uint32_t i = 0; i < bins; i++)
        put(generator, below(generator, 12) ? 0 : 1 + below(generator, 3), 2);
}

/* Names do not sort as addresses do; some are static, and some start with an underscore. */
static void write_program(struct generator *generator, FILE *out)
{
    if (generator->lines)
        fputs(".file 1 \"generated.c\"\n", out);
    fputs(".text\n", out);
    for (uint32_t i = 0; i < generator->functions; i++) {
        char name[32];
        const char *prefix = below(generator, 6) ? "" : "_";

        snprintf(name, sizeof name, "%sf%c%" PRIu32, prefix, 'a' + below(generator, 26), i);
        if (below(generator, 4))
            fprintf(out, ".globl %s\n", name);
        fprintf(out, ".type %s, %%function\n%s:\n", name, name);
        if (generator->lines)
            fprintf(out, ".loc 1 %" PRIu32 "\n", i + 1);
        fprintf(out, "nop\n.balign %d\n.size %s, %d\n", FUNCTION_BYTES, name, FUNCTION_BYTES);
    }
    fputs(".globl end_of_text\n.type end_of_text, %function\nend_of_text: nop\n", out);
}

static FILE *create(const char *name, const char *suffix)
{
    char path[FILENAME_MAX];

    snprintf(path, sizeof path, "%s%s", name, suffix);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

int main(int argc, char **argv)
{
    struct generator generator = {.pointer_size = 8};
    const struct shape *shape = NULL;
    int option;

    while ((option = getopt(argc, argv, "g4B")) != -1 && option != '?') {
        generator.lines |= option == 'g';
        generator.big_endian |= option == 'B';
        generator.pointer_size = option == '4' ? 4 : generator.pointer_size;
    }
    for (size_t i = 0; argc - optind == 4 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[optind], shapes[i].name) == 0)
            shape = &shapes[i];
    if (option == '?' || !shape || strtol(argv[optind + 1], NULL, 10) < 2) {
        fputs("usage: call_graph [-g] [-4] [-B] SHAPE FUNCTIONS SEED NAME\n", stderr);
        return EXIT_FAILURE;
    }
    generator.functions = (uint32_t)strtoul(argv[optind + 1], NULL, 10);
    generator.random = strtoull(argv[optind + 2], NULL, 10);
    generator.profile = create(argv[optind + 3], ".gmon");

    FILE *program = create(argv[optind + 3], ".s");
    write_program(&generator, program);
    write_histogram(&generator);
    shape->write_arcs(&generator);
    return fclose(program) || fclose(generator.profile) ? EXIT_FAILURE : EXIT_SUCCESS;
}
