/* Writes the page: its fixed parts, and the model as JSON, whose shape model.js describes.
 *
 * Users' text appears only inside that JSON, with every "<" escaped, so none can become markup. */
#include "report/html/html.h"

#include "report/base/json.h"
#include "report/code/distinct.h"
#include "report/code/short_names.h"
#include "report/export/common.h"
#include "report/html/assets.h"

#include <inttypes.h>

static void write_calls(struct json *json, const char *key, bool counted, uint64_t calls)
{
    char digits[sizeof "18446744073709551615"];

    snprintf(digits, sizeof digits, "%" PRIu64, calls);
    json_text(json, key, counted ? digits : NULL);
}

static void write_cost(struct json *json, struct cost cost)
{
    json_count(json, NULL, microseconds(cost.seconds));
    json_count(json, NULL, cost.hits);
}

static void write_summary(struct json *json, const struct model *model)
{
    uint64_t calls = 0;

    for (size_t i = 0; i < model->code->function_count; i++)
        calls += model->functions[i].calls + model->functions[i].recursive_calls;
    json_text(json, "title", program_name(model->code));
    json_text(json, "command", model->profile->process_count ? program_command(model->code) : "");
    json_text(json, "filter", model->filter);
    json_text(json, "measure", model->options.measure->noun);
    json_flag(json, "measured", model->measured);
    json_count(json, "cpu", microseconds(model->cpu_seconds));
    json_count(json, "sampled", microseconds(model->sampled.seconds));
    json_count(json, "overhead", microseconds(model->overhead.seconds));
    json_count(json, "hits", model->sampled.hits);
    write_calls(json, "calls", true, calls);
    json_count(json, "processes", model->profile->process_count);
    json_count(json, "threads", profile_facts(model->profile).threads);
    json_count(json, "fewSamples", FEW_SAMPLES);
}

/* The page is often read by someone who never saw the terminal. */
static void write_warnings(struct json *json, const struct model *model,
                           const struct diagnostics *diagnostics)
{
    json_open(json, "warnings", '[');
    for (size_t i = 0; i < diagnostics->warning_count; i++)
        json_text(json, NULL, diagnostics->warnings[i]);
    for (size_t i = 0; i < model->notes.warning_count; i++)
        json_text(json, NULL, model->notes.warnings[i]);
    json_close(json, ']');
}

static void write_images(struct json *json, const struct model *model)
{
    const struct profile *profile = model->profile;
    struct cost *costs = image_costs(model);

    json_open(json, "images", '[');
    for (size_t i = 0; i < profile->image_count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "label", model->code->image_labels[i]);
        json_text(json, "path", profile->images[i].path);
        json_count(json, "time", microseconds(costs[i].seconds));
        json_flag(json, "executable", i == profile->executable);
        json_flag(json, "overhead", profile->images[i].kind == GMONFMT_IMAGE_RUNTIME);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(costs);
}

static void write_function(struct json *json, const struct model *model, uint32_t index,
                           const char *brief)
{
    const struct function *function = &model->code->functions[index];
    const struct figures *figures = &model->functions[index];
    uint32_t line;
    const char *file = function_file(model->code, index, &line);
    char *source = file ? xasprintf("%s:%" PRIu32, lbasename(file), line) : NULL;

    json_open(json, NULL, '[');
    json_text(json, NULL, function_name(model->code, index));
    json_text(json, NULL, brief);
    json_text(json, NULL, source);
    json_count(json, NULL, function->image);
    write_calls(json, NULL, is_counted(figures), figures->calls);
    write_cost(json, figures->self);
    write_cost(json, function_total(model, index));
    write_calls(json, NULL, figures->recursive_calls, figures->recursive_calls);
    json_count(json, NULL, function->kind == FUNCTION_INLINED);
    json_close(json, ']');
    free(source);
}

/* Returns each function's number in the page's list. */
static uint32_t *write_functions(struct json *json, const struct model *model)
{
    size_t count = model->code->function_count;
    char **briefs = shorten_function_names(model->code);
    uint32_t *numbers = XCNEWVEC(uint32_t, count);

    json_open(json, "functions", '[');
    for (uint32_t i = 0, written = 0; i < count; i++) {
        if (model->functions[i].shown) {
            write_function(json, model, i, briefs[i]);
            numbers[i] = written++;
        }
    }
    json_close(json, ']');
    free_names(briefs, count);
    return numbers;
}

static void write_arcs(struct json *json, const struct model *model, const uint32_t *numbers)
{
    json_open(json, "arcs", '[');
    for (uint32_t i = 0; i < model->graph->arc_count; i++) {
        const struct arc *arc = &model->graph->arcs[i];

        json_open(json, NULL, '[');
        json_count(json, NULL, numbers[arc->caller]);
        json_count(json, NULL, numbers[arc->callee]);
        write_calls(json, NULL, arc->calls > 0, arc->calls);
        write_cost(json, arc_total(model, i));
        json_count(json, NULL, arc_is_untimed(model, i));
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_frames(struct json *json, const struct stack_tree *stacks,
                         const uint32_t *numbers)
{
    json_open(json, "frames", '[');
    for (size_t i = 0; i < stacks->count; i++) {
        const struct frame *frame = &stacks->frames[i];

        json_open(json, NULL, '[');
        json_count(json, NULL, numbers[frame->function]);
        if (frame->parent == NO_INDEX)
            json_literal(json, NULL, "-1");
        else
            json_count(json, NULL, frame->parent);
        json_flag(json, NULL, frame->cut);
        write_cost(json, frame->self);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void print_data(FILE *out, const struct model *model, struct diagnostics *diagnostics)
{
    struct json json = {out, .for_page = true};

    json_open(&json, NULL, '{');
    write_summary(&json, model);
    write_images(&json, model);

    uint32_t *numbers = write_functions(&json, model);
    write_arcs(&json, model, numbers);
    write_frames(&json, model_stacks(model), numbers);
    write_warnings(&json, model, diagnostics);
    json_close(&json, '}');
    model_warn(model, true, NULL, diagnostics);
    free(numbers);
}

bool html_write(FILE *out, const struct model *model, struct diagnostics *diagnostics)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>gprofx</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<style>\n%s</style>\n</head>\n<body>\n%s"
            "<script id=\"data\" type=\"application/json\">",
            page_style, page_markup);
    print_data(out, model, diagnostics);
    fprintf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n</body>\n</html>\n",
            page_script);
    return true;
}
