/* Writes to standard output a named profile with exactly the figures of a script:
 *
 *     process RANK        starts a process; -1 for no rank
 *     thread NAME         starts a thread of that process
 *     stack HITS A B C    samples of 10 ms in C, called by B, called by A; "..." first for a cut
 * one arc COUNT A B       calls from A to B
 *
 * A function is NAME[@IMAGE][#TAG], where the tag tells namesakes apart and the image is /bin/app
 * unless given. In a name, %XX stands for a byte. A script starts with a process and a thread. */
#include "gmonfmt/writer.h"
#include "report/base/text_map.h"

#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define SAMPLE_NS 10000000
#define FUNCTION_BYTES 16
#define EXECUTABLE "/bin/app"

struct place {
    uint64_t address;
    uint32_t image;
};

struct script {
    struct gmonfmt_writer writer;
    struct text_map *images, *functions; /* from text to a number, and to a place */
    struct gmonfmt_process *processes;
    struct gmonfmt_thread *threads;
    struct gmonfmt_sample *samples;
    size_t process_count, thread_count, sample_count;
    size_t process_capacity, thread_capacity, sample_capacity;
    uint32_t image_count, function_count, node_count;
};

static char *next_word(void)
{
    return strtok(NULL, " \n");
}

static char *decode(char *text)
{
    char *end = text;

    for (const char *at = text; *at; end++) {
        bool coded = *at == '%';

        *end = (char)(coded ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += coded ? 3 : 1;
    }
    *end = '\0';
    return text;
}

static void write_record(struct script *script, struct gmonfmt_body body)
{
    gmonfmt_write_record(&script->writer, &body);
}

static uint32_t find_image(struct script *script, const char *path)
{
    const struct text_entry *known = text_map_find(script->images, path);
    struct gmonfmt_image image = {
        .kind = script->image_count ? GMONFMT_IMAGE_LIBRARY : GMONFMT_IMAGE_EXECUTABLE,
        .flags = GMONFMT_IMAGE_NAMED,
    };

    if (known)
        return known->value;
    write_record(script, gmonfmt_image_body(&image, NULL, path));
    text_map_add(script->images, path, ++script->image_count);
    return script->image_count;
}

static struct place find_function(struct script *script, char *text)
{
    const struct text_entry *known = text_map_find(script->functions, text);

    if (known)
        return *(struct place *)known->value;

    struct place *place = XNEW(struct place);
    text_map_add(script->functions, text, (uintptr_t)place);
    text = strsep(&text, "#");

    char *name = strsep(&text, "@");
    *place = (struct place){(uint64_t)++script->function_count * FUNCTION_BYTES,
                            find_image(script, text ? decode(text) : EXECUTABLE)};

    struct gmonfmt_symbol symbol = {place->address, FUNCTION_BYTES, place->image, 0, 0, 0};
    write_record(script, gmonfmt_symbol_body(&symbol, decode(name), ""));
    return *place;
}

static void read_stack(struct script *script, uint64_t hits)
{
    struct gmonfmt_thread *thread = &script->threads[script->thread_count - 1];
    uint32_t parent = GMONFMT_PARENT_NONE;

    for (char *word; (word = next_word());) {
        if (strcmp(word, "...") == 0) {
            parent = GMONFMT_PARENT_CUT;
            continue;
        }

        struct place place = find_function(script, word);
        gmonfmt_write_node(&script->writer,
                           &(struct gmonfmt_node){place.address + 1, place.image, parent});
        parent = ++script->node_count;
    }
    *ARRAY_PUSH(script->samples, script->sample_count, script->sample_capacity) =
        (struct gmonfmt_sample){hits * SAMPLE_NS, hits, script->thread_count, parent};
    thread->hits += hits;
    thread->cpu_ns = thread->sampled_ns = thread->hits * SAMPLE_NS;
    script->processes[script->process_count - 1].cpu_ns += hits * SAMPLE_NS;
}

static void read_arc(struct script *script, uint64_t count)
{
    struct place caller = find_function(script, next_word());
    struct place callee = find_function(script, next_word());
    struct gmonfmt_arc arc = {caller.address + 1, callee.address + 1, 0, caller.image,
                              callee.image};

    gmonfmt_write_arc(&script->writer, &arc, count);
}

static void start_process(struct script *script, int32_t rank)
{
    uint32_t pid = 100 + script->process_count;

    *ARRAY_PUSH(script->processes, script->process_count, script->process_capacity) =
        (struct gmonfmt_process){.run = 1,
                                 .birth = pid,
                                 .pid = pid,
                                 .rank = rank,
                                 .executable = 1,
                                 .ending = GMONFMT_ENDING_NORMAL,
                                 .flags = GMONFMT_PROCESS_STACKS};
}

static void start_thread(struct script *script, const char *name)
{
    struct gmonfmt_thread *thread =
        ARRAY_PUSH(script->threads, script->thread_count, script->thread_capacity);

    *thread = (struct gmonfmt_thread){
        .threads = 1, .process = script->process_count, .tid = 1000 + script->thread_count};
    memcpy(thread->name, name, strnlen(name, sizeof thread->name));
}

static void read_line(struct script *script, char *line)
{
    const char *command = strtok(line, " \n");
    char *argument = next_word();

    if (!argument)
        return;
    if (strcmp(command, "process") == 0)
        start_process(script, (int32_t)strtol(argument, NULL, 10));
    else if (strcmp(command, "thread") == 0)
        start_thread(script, decode(argument));
    else if (strcmp(command, "stack") == 0)
        read_stack(script, strtoull(argument, NULL, 10));
    else
        read_arc(script, strtoull(argument, NULL, 10));
}

int main(void)
{
    static struct script script;
    char *line = NULL;
    size_t capacity = 0;

    script.images = text_map_create();
    script.functions = text_map_create();
    gmonfmt_writer_begin(&script.writer, STDOUT_FILENO, EM_X86_64, sizeof(uint64_t));
    find_image(&script, EXECUTABLE);
    while (getline(&line, &capacity, stdin) > 0)
        read_line(&script, line);
    free(line);

    for (size_t i = 0; i < script.process_count; i++)
        write_record(&script, gmonfmt_process_body(&script.processes[i], "host", "app --run"));
    for (size_t i = 0; i < script.thread_count; i++)
        write_record(&script, gmonfmt_thread_body(&script.threads[i]));
    for (size_t i = 0; i < script.sample_count; i++)
        gmonfmt_write_sample(&script.writer, &script.samples[i]);
    return gmonfmt_writer_seal(&script.writer) != 0;
}
