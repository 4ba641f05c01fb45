/* The diff for programs, with every function of either run. */
#include "report/base/escape.h"
#include "report/diff/changes.h"

#include <inttypes.h>

static const char *const side_names[SIDES] = {"old", "new"};

static void print_time_change(FILE *out, const struct time_change *change)
{
    for (enum side side = OLD; side < SIDES; side++)
        fprintf(out, "\"%s_seconds\": %.6f, ", side_names[side], change->seconds[side]);
    fprintf(out, "\"margin_seconds\": %.6f, \"noise\": %s, \"regressed\": %s", change->margin,
            json_boolean(is_noise(change)), json_boolean(change->regressed));
}

static void print_function(FILE *out, const struct graph *graph, const struct change *change)
{
    fputs("    {\"name\": ", out);
    print_json_string(out, function_name(graph, change->index));
    fputs(", \"image\": ", out);
    print_json_string(out, graph->images[graph->functions[change->index].image].label);
    for (enum side side = OLD; side < SIDES; side++) {
        const struct function *function = change->function[side];

        fprintf(out, ", \"%s_calls\": ", side_names[side]);
        if (function->counted)
            fprintf(out, "%" PRIu64, function->calls);
        else
            fputs("null", out);
        fprintf(out, ", \"%s_total_seconds\": %.6f", side_names[side], function->total_seconds);
    }
    fputs(", ", out);
    print_time_change(out, &change->self);
    fputc('}', out);
}

void changes_print_json(FILE *out, const struct changes *changes)
{
    fprintf(out, "{\n  \"version\": 1,\n  \"regressed\": %s,\n  \"measured\": %s,\n  \"run\": {",
            json_boolean(changes->regressed), json_boolean(changes->measured));
    for (enum side side = OLD; side < SIDES; side++)
        fprintf(out, "\"%s_overhead_seconds\": %.6f, ", side_names[side],
                changes->graphs[side]->overhead_seconds);
    print_time_change(out, &changes->whole);
    fputs("},\n  \"functions\": [", out);
    for (size_t i = 0; i < changes->count; i++) {
        fputs(i ? ",\n" : "\n", out);
        print_function(out, changes->graphs[changes->items[i].side], &changes->items[i]);
    }
    fputs("\n  ]\n}\n", out);
}
