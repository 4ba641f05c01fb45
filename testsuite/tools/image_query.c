/* Prints what the image stage says about an ELF file, for comparison with binutils.
 *
 * Usage: image_query symbols FILE    each code symbol as "address class name"
 *        image_query lines FILE      for each hex address on standard input, "file:line"
 *        image_query inlined FILE    the same, then " function file:line" for each inlined call
 *        image_query table FILE      the line table as "address file:line" */
#include "report/image/image.h"
#include "report/load/executable.h"

#include <inttypes.h>
#include <stdio.h>

static void print_source(struct source_line source)
{
    printf("%s:%" PRIu32, source.file ? source.file : "??", source.line);
}

static void print_symbols(struct image *image)
{
    const struct symbol_table *table = image_symbols(image);

    for (size_t i = 0; i < table->count; i++)
        printf("%" PRIx64 " %c %s\n", table->symbols[i].address, table->symbols[i].nm_class,
               table->symbols[i].name);
}

static void print_table(struct image *image)
{
    size_t count;
    const struct line_row *rows = image_lines(image, &count);

    for (size_t i = 0; i < count; i++) {
        printf("%" PRIx64 " ", rows[i].address);
        print_source(rows[i].source);
        putchar('\n');
    }
}

static void print_lines(struct image *image, bool with_inlined)
{
    for (uint64_t address; scanf("%" SCNx64, &address) == 1;) {
        struct source_line source;
        size_t count = 0;
        struct inlined_call *calls = with_inlined ? image_inlined_at(image, address, &count) : NULL;

        image_line_at(image, address, &source);
        print_source(source);
        for (size_t i = 0; i < count; i++) {
            printf(" %s ", calls[i].function);
            print_source(calls[i].site);
        }
        putchar('\n');
        free(calls);
    }
}

int main(int argc, char **argv)
{
    struct diagnostics diagnostics = {0};
    struct executable executable;

    if (argc != 3)
        return EXIT_FAILURE;
    executable_open(&executable, argv[2], false);

    struct profile profile = {.images = &executable.image, .image_count = 1};
    struct image_set *set = image_set_create(&profile, &(struct image_options){0}, &diagnostics);
    struct image *image = image_set_get(set, 0);
    bool found = image_status(image) == IMAGE_FOUND;

    if (strcmp(argv[1], "symbols") == 0)
        print_symbols(image);
    else if (strcmp(argv[1], "table") == 0)
        print_table(image);
    else
        print_lines(image, strcmp(argv[1], "inlined") == 0);
    image_set_free(set);
    executable_close(&executable);
    diagnostics_free(&diagnostics);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
