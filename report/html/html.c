/* Writes the page: its fixed parts, and the slice as JSON, whose shape model.js describes.
 *
 * Users' text appears only inside that JSON, with every "<" escaped, so none can become markup. */
#include "report/html/html.h"

#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/export/common.h"
#include "report/html/assets.h"
#include "report/slice/distinct.h"
#include "report/slice/short_names.h"

#include <inttypes.h>

static void print_string(FILE *out, const char *text)
{
    if (!text) {
        fputs("null", out);
        return;
    }

    char *escaped = escape_text(text);
    fputc('"', out);
    for (const char *at = escaped; *at; at++) {
        if (strchr("\"\\<", *at))
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at, out);
    }
    fputc('"', out);
    free(escaped);
}

/* These two print a comma first, as they never open a list. */
static void print_calls(FILE *out, bool counted, uint64_t calls)
{
    if (counted)
        fprintf(out, ",\"%" PRIu64 "\"", calls);
    else
        fputs(",null", out);
}

static void print_cost(FILE *out, struct cost cost)
{
    fprintf(out, ",%lld,%" PRIu64, microseconds(cost.seconds), cost.hits);
}

static void print_summary(FILE *out, const struct slice *slice)
{
    const struct graph *graph = slice->graph;
    uint64_t calls = 0, threads = 0;

    for (size_t i = 0; i < graph->function_count; i++)
        calls += graph->functions[i].calls;
    for (size_t i = 0; i < graph->profile->thread_count; i++)
        threads += graph->profile->threads[i].threads;
    fputs("\"title\":", out);
    print_string(out, program_name(graph));
    fputs(",\"command\":", out);
    print_string(out, graph->profile->process_count ? program_command(graph) : "");
    fputs(",\"filter\":", out);
    print_string(out, slice->filter);
    fprintf(out, ",\"measured\":%s,\"cpu\":%lld,\"sampled\":%lld,\"overhead\":%lld",
            json_boolean(graph->measured), microseconds(graph->cpu_seconds),
            microseconds(graph->sampled_seconds), microseconds(graph->overhead_seconds));
    fprintf(out, ",\"hits\":%" PRIu64 ",\"calls\":\"%" PRIu64 "\",\"processes\":%zu", graph->hits,
            calls, graph->profile->process_count);
    fprintf(out, ",\"threads\":%" PRIu64 ",\"fewSamples\":%d", threads, FEW_SAMPLES);
}

/* The page is often read by someone who never saw the terminal. */
static void print_warnings(FILE *out, const struct diagnostics *diagnostics)
{
    fputs(",\n\"warnings\":[", out);
    for (size_t i = 0; i < diagnostics->warning_count; i++) {
        fputs(i ? "," : "", out);
        print_string(out, diagnostics->warnings[i]);
    }
    fputc(']', out);
}

static void print_images(FILE *out, const struct slice *slice)
{
    const struct profile *profile = slice->graph->profile;

    fputs(",\n\"images\":[", out);
    for (size_t i = 0; i < profile->image_count; i++) {
        fputs(i ? ",\n{\"label\":" : "\n{\"label\":", out);
        print_string(out, slice->graph->images[i].label);
        fputs(",\"path\":", out);
        print_string(out, profile->images[i].path);
        fprintf(out, ",\"time\":%lld,\"executable\":%s,\"overhead\":%s}",
                microseconds(slice->images[i].seconds), json_boolean(i == profile->executable),
                json_boolean(profile->images[i].kind == GMONFMT_IMAGE_RUNTIME));
    }
    fputc(']', out);
}

static void print_function(FILE *out, const struct slice *slice, uint32_t index, const char *brief)
{
    const struct function *function = &slice->graph->functions[index];
    uint32_t line;
    const char *file = function_file(slice->graph, index, &line);
    char *source = file ? xasprintf("%s:%" PRIu32, lbasename(file), line) : NULL;

    fputs("\n[", out);
    print_string(out, function_name(slice->graph, index));
    fputc(',', out);
    print_string(out, brief);
    fputc(',', out);
    print_string(out, source);
    fprintf(out, ",%" PRIu32, function->image);
    print_calls(out, function->counted, function->calls);
    print_cost(out, slice->functions[index].self);
    print_cost(out, slice->functions[index].total);
    fputc(']', out);
    free(source);
}

/* Returns each function's place in the page's list. */
static uint32_t *print_functions(FILE *out, const struct slice *slice)
{
    size_t count = slice->graph->function_count;
    char **briefs = shorten_function_names(slice->graph);
    uint32_t *places = XCNEWVEC(uint32_t, count);
    uint32_t printed = 0;

    fputs(",\n\"functions\":[", out);
    for (uint32_t i = 0; i < count; i++) {
        if (slice->functions[i].shown) {
            fputs(printed ? "," : "", out);
            print_function(out, slice, i, briefs[i]);
            places[i] = printed++;
        }
    }
    fputc(']', out);
    free_names(briefs, count);
    return places;
}

static void print_arcs(FILE *out, const struct slice *slice, const uint32_t *places)
{
    fputs(",\n\"arcs\":[", out);
    for (size_t i = 0; i < slice->arc_count; i++) {
        const struct arc *arc = &slice->arcs[i];

        fprintf(out, "%s\n[%" PRIu32 ",%" PRIu32, i ? "," : "", places[arc->caller],
                places[arc->callee]);
        print_calls(out, arc->calls > 0, arc->calls);
        print_cost(out, arc_cost(arc));
        fprintf(out, ",%d]", slice_arc_is_untimed(slice, arc));
    }
    fputc(']', out);
}

static void print_frames(FILE *out, const struct stack_tree *stacks, const uint32_t *places)
{
    fputs(",\n\"frames\":[", out);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct frame *frame = &stacks->frames[i];

        fprintf(out, "%s\n[%" PRIu32 ",%" PRId32 ",%s", i ? "," : "", places[frame->function],
                (int32_t)frame->parent, json_boolean(frame->cut));
        print_cost(out, (struct cost){frame->self_seconds, frame->self_hits});
        fputc(']', out);
    }
    fputc(']', out);
}

static void print_data(FILE *out, const struct slice *slice, const struct diagnostics *diagnostics)
{
    fputc('{', out);
    print_summary(out, slice);
    print_images(out, slice);

    uint32_t *places = print_functions(out, slice);
    print_arcs(out, slice, places);
    print_frames(out, &slice->stacks, places);
    print_warnings(out, diagnostics);
    fputc('}', out);
    free(places);
}

bool html_write(FILE *out, const struct slice *slice, struct diagnostics *diagnostics)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>gprofx</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<style>\n%s</style>\n</head>\n<body>\n%s"
            "<script id=\"data\" type=\"application/json\">",
            page_style, page_markup);
    print_data(out, slice, diagnostics);
    fprintf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n</body>\n</html>\n",
            page_script);
    return true;
}
