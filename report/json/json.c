/* Streams the graph, one row to a line. A tree of a library's objects would take ten times the
 * graph's memory, and could not hold a count above 2^63. */
#include "report/json/json.h"

#include "report/base/digits.h"
#include "report/base/escape.h"

#include <inttypes.h>

#define JSON_VERSION 1
#define NS_DECIMALS 9

typedef void row_writer(FILE *out, const struct graph *graph, uint32_t index);

static void write_key(FILE *out, const char *key)
{
    fputs_unlocked(", \"", out);
    fputs_unlocked(key, out);
    fputs_unlocked("\": ", out);
}

static void write_digits(FILE *out, uint64_t number)
{
    char digits[DIGITS_MAX];

    fwrite_unlocked(digits, 1, (size_t)(put_count(digits, number, 0) - digits), out);
}

static void write_count(FILE *out, const char *key, uint64_t count)
{
    write_key(out, key);
    write_digits(out, count);
}

static void write_count_if(FILE *out, const char *key, bool known, uint64_t count)
{
    write_key(out, key);
    if (known)
        write_digits(out, count);
    else
        fputs_unlocked("null", out);
}

static void write_index(FILE *out, const char *key, uint32_t index)
{
    write_count_if(out, key, index != NO_INDEX, index);
}

static void write_seconds(FILE *out, const char *key, double seconds)
{
    char digits[DIGITS_MAX], *end = put_fixed(digits, seconds, 0, NS_DECIMALS);

    while (end[-1] == '0' && end[-2] != '.')
        end--;
    write_key(out, key);
    fwrite_unlocked(digits, 1, (size_t)(end - digits), out);
}

static void write_ns(FILE *out, const char *key, uint64_t ns)
{
    write_seconds(out, key, (double)ns / NS_PER_SECOND);
}

static void write_flag(FILE *out, const char *key, bool flag)
{
    write_key(out, key);
    fputs_unlocked(json_boolean(flag), out);
}

static void write_text(FILE *out, const char *key, const char *text)
{
    write_key(out, key);
    print_json_string(out, text);
}

static void write_image(FILE *out, const struct graph *graph, uint32_t index)
{
    static const char *const kinds[] = {
        [GMONFMT_IMAGE_EXECUTABLE] = "executable",
        [GMONFMT_IMAGE_LIBRARY] = "library",
        [GMONFMT_IMAGE_VDSO] = "vdso",
        [GMONFMT_IMAGE_RUNTIME] = "runtime",
        [GMONFMT_IMAGE_ANONYMOUS] = "anonymous",
        [GMONFMT_IMAGE_SEGMENT] = "segment",
    };
    const struct profile_image *image = &graph->profile->images[index];

    write_text(out, "path", image->path);
    write_text(out, "label", graph->images[index].label);
    write_text(out, "kind", image->kind < sizeof kinds / sizeof *kinds ? kinds[image->kind] : NULL);
    write_text(out, "build_id", image->build_id);
    write_seconds(out, "self_seconds", graph->images[index].self_seconds);
    write_count(out, "samples", graph->images[index].hits);
}

static void write_function(FILE *out, const struct graph *graph, uint32_t index)
{
    static const char *const kinds[] = {
        [FUNCTION_SYMBOL] = "function",
        [FUNCTION_UNKNOWN] = "unknown",
        [FUNCTION_OVERHEAD] = "overhead",
    };
    const struct function *function = &graph->functions[index];

    write_text(out, "name", function_name(graph, index));
    write_index(out, "image", function->image);
    write_count_if(out, "calls", function->counted, function->calls);
    write_seconds(out, "self_seconds", function->self_seconds);
    write_seconds(out, "total_seconds", function->total_seconds);
    write_count(out, "samples", function->self_hits);
    write_count_if(out, "cycle", function->cycle != NO_INDEX, (uint64_t)function->cycle + 1);
    write_text(out, "kind", kinds[function->kind]);
    write_text(out, "symbol", function->kind == FUNCTION_SYMBOL ? function->symbol : NULL);
    fprintf(out, ", \"address\": \"0x%" PRIx64 "\"", function->address);
}

static void write_arc(FILE *out, const struct graph *graph, uint32_t index)
{
    const struct arc *arc = &graph->arcs[index];

    write_index(out, "caller", arc->caller);
    write_index(out, "callee", arc->callee);
    write_count(out, "calls", arc->calls);
    write_seconds(out, "seconds", arc->self_seconds + arc->child_seconds);
}

static const char *ending_of(const struct profile_process *process)
{
    if (process->record.ending == GMONFMT_ENDING_NONE)
        return process->running ? "running" : "cut short";
    return process->record.ending == GMONFMT_ENDING_SNAPSHOT ? "snapshot" : "normal";
}

static void write_process(FILE *out, const struct graph *graph, uint32_t index)
{
    const struct profile_process *process = &graph->profile->processes[index];
    const struct gmonfmt_process *record = &process->record;

    write_count(out, "pid", record->pid);
    write_count(out, "parent_pid", record->parent_pid);
    write_text(out, "host", process->host);
    write_count_if(out, "rank", record->rank >= 0, (uint64_t)record->rank);
    write_text(out, "command", process->command);
    write_index(out, "executable", process->executable);
    write_text(out, "ending", ending_of(process));
    write_ns(out, "cpu_seconds", record->cpu_ns);
    write_ns(out, "sampled_seconds", process->sampled_ns);
    write_count(out, "samples", process->hits);
    write_count(out, "lost_calls", record->lost_calls);
    write_count(out, "lost_samples", record->lost_samples);
}

static void write_thread(FILE *out, const struct graph *graph, uint32_t index)
{
    const struct profile_thread *thread = &graph->profile->threads[index];

    write_index(out, "process", thread->process);
    write_count_if(out, "tid", thread->tid, thread->tid);
    write_text(out, "name", thread->name);
    write_count(out, "threads", thread->threads);
    write_ns(out, "cpu_seconds", thread->cpu_ns);
    write_ns(out, "sampled_seconds", thread->sampled_ns);
    write_count(out, "samples", thread->hits);
}

static void write_frame(FILE *out, const struct graph *graph, uint32_t index)
{
    const struct frame *frame = &graph->frames[index];

    write_index(out, "parent", frame->parent);
    write_index(out, "function", frame->function);
    write_seconds(out, "self_seconds", frame->self_seconds);
    write_seconds(out, "total_seconds", frame->total_seconds);
    write_count(out, "samples", frame->self_hits);
    write_flag(out, "truncated", frame->cut);
}

static void write_rows(FILE *out, const struct graph *graph, const char *key, size_t count,
                       row_writer *write_row)
{
    fprintf(out, ",\n \"%s\": [", key);
    for (uint32_t i = 0; i < count; i++) {
        fputs_unlocked(i ? ",\n  {\"id\": " : "\n  {\"id\": ", out);
        write_digits(out, i);
        write_row(out, graph, i);
        putc_unlocked('}', out);
    }
    fputc(']', out);
}

void json_write(FILE *out, const struct graph *graph)
{
    const struct profile *profile = graph->profile;

    fprintf(out, "{\"version\": %d", JSON_VERSION);
    write_flag(out, "complete", graph->complete);
    write_seconds(out, "cpu_seconds", graph->cpu_seconds);
    write_seconds(out, "sampled_seconds", graph->sampled_seconds);
    write_seconds(out, "overhead_seconds", graph->overhead_seconds);
    write_seconds(out, "paused_seconds", graph->paused_seconds);
    write_count(out, "samples", graph->hits);
    write_text(out, "totals", graph->measured ? "measured" : "estimated");
    write_text(out, "unit", profile->histogram_count ? profile->histograms[0].unit : "seconds");
    write_rows(out, graph, "images", graph->image_count, write_image);
    write_rows(out, graph, "functions", graph->function_count, write_function);
    write_rows(out, graph, "arcs", graph->arc_count, write_arc);
    write_rows(out, graph, "processes", profile->process_count, write_process);
    write_rows(out, graph, "threads", profile->thread_count, write_thread);
    write_rows(out, graph, "stacks", graph->measured ? graph->frame_count : 0, write_frame);
    fputs("}\n", out);
}
