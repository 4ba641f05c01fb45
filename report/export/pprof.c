/* pprof's gzipped protocol buffer, fully named, so that pprof needs none of the binaries.
 *
 * A function, its location and its mapping are numbered from 1 as the code numbers them from 0.
 * Exact calls, and recursive ones, are sample types of their own, on stacks of one frame. */
#include "report/base/array.h"
#include "report/base/escape.h"
#include "report/code/distinct.h"
#include "report/export/common.h"
#include "report/export/export.h"
#include "report/export/protobuf.h"

#include <zlib.h>

/* Field numbers, from pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    VALUE_TYPE_NAME = 1,
    VALUE_TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8

struct writer {
    const struct model *model;
    struct message profile;
    uint64_t string_count;
};

/* Fields may come in any order, so the string table grows between the others. */
static uint64_t add_string(struct writer *writer, const char *text)
{
    char *escaped = escape_text(text);

    message_add_bytes(&writer->profile, PROFILE_STRING, escaped, strlen(escaped));
    free(escaped);
    return writer->string_count++;
}

static void add_value_type(struct writer *writer, unsigned field, const char *name,
                           const char *unit)
{
    struct message type = {0};

    message_add_number(&type, VALUE_TYPE_NAME, add_string(writer, name));
    message_add_number(&type, VALUE_TYPE_UNIT, add_string(writer, unit));
    message_nest(&writer->profile, field, &type);
}

static void add_types(struct writer *writer)
{
    const struct model *model = writer->model;
    const char *measure = model->options.measure->name;

    add_value_type(writer, PROFILE_SAMPLE_TYPE, "calls", "count");
    add_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_value_type(writer, PROFILE_SAMPLE_TYPE, measure, "nanoseconds");
    add_value_type(writer, PROFILE_SAMPLE_TYPE, "recursive_calls", "count");
    message_add_number(&writer->profile, PROFILE_DEFAULT_TYPE, add_string(writer, measure));
    add_value_type(writer, PROFILE_PERIOD_TYPE, measure, "nanoseconds");
    if (model->sampled.hits)
        message_add_number(
            &writer->profile, PROFILE_PERIOD,
            llround(NS_PER_SECOND * model->sampled.seconds / (double)model->sampled.hits));
    if (model->profile->process_count)
        message_add_number(&writer->profile, PROFILE_TIME,
                           model->profile->processes[0].record.started_ns);
}

static void add_comments(struct writer *writer)
{
    const struct model *model = writer->model;

    if (model->filter)
        message_add_number(&writer->profile, PROFILE_COMMENT, add_string(writer, model->filter));
    for (size_t i = 0; i < model->notes.warning_count; i++)
        message_add_number(&writer->profile, PROFILE_COMMENT,
                           add_string(writer, model->notes.warnings[i]));
}

static void add_sample(struct writer *writer, struct message *locations,
                       const struct figures *figures)
{
    struct message sample = {0}, values = {0};

    message_add_varint(&values, figures->calls);
    message_add_varint(&values, figures->self.hits);
    message_add_varint(&values, llround(figures->self.seconds * NS_PER_SECOND));
    message_add_varint(&values, figures->recursive_calls);
    message_nest(&sample, SAMPLE_LOCATIONS, locations);
    message_nest(&sample, SAMPLE_VALUES, &values);
    message_nest(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void add_stacks(struct writer *writer, uint64_t cut_id)
{
    const struct frame *frames = model_stacks(writer->model)->frames;

    for (uint32_t leaf = 0; leaf < model_stacks(writer->model)->count; leaf++) {
        struct cost cost = frames[leaf].self;
        struct message locations = {0};

        if (cost.seconds == 0 && cost.hits == 0)
            continue;
        for (uint32_t frame = leaf; frame != NO_INDEX; frame = frames[frame].parent) {
            message_add_varint(&locations, frames[frame].function + 1);
            if (frames[frame].cut)
                message_add_varint(&locations, cut_id);
        }
        add_sample(writer, &locations, &(struct figures){.self = cost});
    }
}

static void add_mapping(struct writer *writer, uint32_t index)
{
    const struct profile_image *image = &writer->model->profile->images[index];
    struct message mapping = {0};

    message_add_number(&mapping, MAPPING_ID, index + 1);
    message_add_number(&mapping, MAPPING_FILE, add_string(writer, image->path));
    if (image->build_id)
        message_add_number(&mapping, MAPPING_BUILD_ID, add_string(writer, image->build_id));
    message_add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
    message_nest(&writer->profile, PROFILE_MAPPING, &mapping);
}

/* pprof takes the first mapping for the executable. */
static void add_mappings(struct writer *writer)
{
    const struct profile *profile = writer->model->profile;

    if (profile->executable != NO_INDEX)
        add_mapping(writer, profile->executable);
    for (uint32_t i = 0; i < profile->image_count; i++)
        if (i != profile->executable)
            add_mapping(writer, i);
}

/* `function` may hold further fields, and is used up. */
static void add_place(struct writer *writer, uint64_t id, uint64_t mapping, const char *name,
                      struct message *function)
{
    struct message location = {0}, line = {0};

    message_add_number(function, FUNCTION_ID, id);
    message_add_number(function, FUNCTION_NAME, add_string(writer, name));
    message_nest(&writer->profile, PROFILE_FUNCTION, function);
    message_add_number(&line, LINE_FUNCTION, id);
    message_add_number(&location, LOCATION_ID, id);
    message_add_number(&location, LOCATION_MAPPING, mapping);
    message_nest(&location, LOCATION_LINE, &line);
    message_nest(&writer->profile, PROFILE_LOCATION, &location);
}

static void add_function(struct writer *writer, uint32_t index, const char *name)
{
    const struct function *function = &writer->model->code->functions[index];
    struct figures figures = {.calls = writer->model->functions[index].calls,
                              .recursive_calls = writer->model->functions[index].recursive_calls};
    uint32_t line;
    const char *file = function_file(writer->model->code, index, &line);
    struct message source = {0}, locations = {0};

    if (file) {
        message_add_number(&source, FUNCTION_FILE, add_string(writer, file));
        message_add_number(&source, FUNCTION_START_LINE, line);
    }
    add_place(writer, index + 1, function->image + 1, name, &source);
    if (is_counted(&figures)) {
        message_add_varint(&locations, index + 1);
        add_sample(writer, &locations, &figures);
    }
}

static bool write_gzipped(FILE *out, const struct message *message, struct diagnostics *diagnostics)
{
    z_stream stream = {.next_in = message->bytes, .avail_in = message->size};
    unsigned char buffer[BUFSIZ];

    if (stream.avail_in != message->size)
        return fail(diagnostics, "the stacks are too large for pprof; use --focus on a part");

    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        stream.next_out = buffer;
        stream.avail_out = sizeof buffer;
        status = deflate(&stream, Z_FINISH);
        fwrite(buffer, 1, sizeof buffer - stream.avail_out, out);
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END || fail(diagnostics, "cannot compress: %s", zError(status));
}

bool export_pprof(FILE *out, const struct model *model, struct diagnostics *diagnostics)
{
    const struct code *code = model->code;
    struct writer writer = {.model = model};
    char **names = distinct_function_names(code, BY_NAME);
    uint64_t cut_id = code->function_count + 1;

    warn_if_estimated(model, diagnostics);
    model_warn(model, true, NULL, diagnostics);
    add_string(&writer, "");
    add_types(&writer);
    add_comments(&writer);
    add_mappings(&writer);
    add_stacks(&writer, cut_id);
    for (uint32_t i = 0; i < code->function_count; i++)
        if (model->functions[i].shown)
            add_function(&writer, i, names[i]);
    add_place(&writer, cut_id, 0, CUT_STACK_NAME, &(struct message){0});
    free_names(names, code->function_count);

    bool written = write_gzipped(out, &writer.profile, diagnostics);
    free(writer.profile.bytes);
    return written;
}
