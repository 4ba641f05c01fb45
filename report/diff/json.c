/* The diff for programs, with every function of either run. */
#include "report/base/json.h"
#include "report/diff/changes.h"

/* A key for each side. */
#define SIDED(side, key) ((side) == OLD ? "old_" key : "new_" key)

static void write_time_change(struct json *json, const struct time_change *change)
{
    for (enum side side = OLD; side < SIDES; side++)
        json_seconds(json, SIDED(side, "seconds"), change->seconds[side]);
    json_seconds(json, "margin_seconds", change->margin);
    json_flag(json, "noise", is_noise(change));
    json_flag(json, "regressed", change->regressed);
}

static void write_function(struct json *json, const struct code *code, const struct change *change)
{
    json_open(json, NULL, '{');
    json_text(json, "name", function_name(code, change->index));
    json_text(json, "image", code->image_labels[code->functions[change->index].image]);
    json_flag(json, "inlined", code->functions[change->index].kind == FUNCTION_INLINED);
    json_flag(json, "calls_partial", code->functions[change->index].partly_counted);
    for (enum side side = OLD; side < SIDES; side++) {
        const struct figures *function = change->function[side];

        json_count_if(json, SIDED(side, "calls"), is_counted(function),
                      function->calls + function->recursive_calls);
        json_count_if(json, SIDED(side, "recursive_calls"), is_counted(function),
                      function->recursive_calls);
        json_seconds(json, SIDED(side, "total_seconds"), change->total[side].seconds);
    }
    write_time_change(json, &change->self);
    json_close(json, '}');
}

void changes_print_json(FILE *out, const struct changes *changes)
{
    const struct model *const *models = changes->models;
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    json_count(&json, "version", 1);
    json_flag(&json, "regressed", changes->regressed);
    json_flag(&json, "measured", changes->measured);
    json_text(&json, "measure", models[OLD]->options.measure->name);
    json_text(&json, "filter", models[OLD]->filter);
    json_flag(&json, "times_suspect", changes->suspect);
    for (enum side side = OLD; side < SIDES; side++)
        json_texts(&json, SIDED(side, "notes"), models[side]->notes.warnings,
                   models[side]->notes.warning_count);
    json_open(&json, "run", '{');
    for (enum side side = OLD; side < SIDES; side++)
        json_seconds(&json, SIDED(side, "overhead_seconds"), models[side]->overhead.seconds);
    write_time_change(&json, &changes->whole);
    json_close(&json, '}');
    json_open(&json, "functions", '[');
    for (size_t i = 0; i < changes->count; i++)
        write_function(&json, models[changes->items[i].side]->code, &changes->items[i]);
    json_close(&json, ']');
    json_close(&json, '}');
}
