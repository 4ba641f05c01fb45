/* Usage: thread_times PROFILE. Prints, as JSON, each thread's times as the runtime recorded them.
 */
#include "gmonfmt/reader.h"

#include <err.h>
#include <stdio.h>

#define LARGEST_PROFILE (64 << 20)

static const char *const measures[GMONFMT_MEASURES] = {"user", "kernel", "lock",  "sleep", "poll",
                                                       "file", "child",  "queue", "other"};

static void print_thread(const struct gmonfmt_file *file, size_t index)
{
    const struct gmonfmt_thread *thread = &file->threads[index];
    double seconds[GMONFMT_MEASURES] = {0}, waits = 0;

    for (const struct gmonfmt_sample *sample = file->samples;
         sample < file->samples + file->sample_count; sample++)
        if (sample->thread == index + 1)
            seconds[sample->measure] += (double)sample->ns / 1e9;
    printf("{\"name\": \"%.16s\", \"cpu\": %f, \"lifetime\": %f", thread->name,
           (double)thread->cpu_ns / 1e9, (double)thread->lifetime_ns / 1e9);
    for (unsigned i = 0; i < GMONFMT_MEASURES; i++) {
        printf(", \"%s\": %f", measures[i], seconds[i]);
        waits += gmonfmt_is_wait(i) ? seconds[i] : 0;
    }
    printf(", \"waits\": %f}\n", waits);
}

int main(int argc, char **argv)
{
    static _Alignas(GMONFMT_ALIGN) char bytes[LARGEST_PROFILE];
    FILE *stream = argc == 2 ? fopen(argv[1], "rb") : NULL;
    struct gmonfmt_file file;

    if (!stream)
        err(1, "usage: thread_times PROFILE");
    if (!gmonfmt_read(bytes, fread(bytes, 1, sizeof bytes, stream), &file))
        errx(1, "%s: %s", argv[1], file.error);
    for (size_t i = 0; i < file.thread_count; i++)
        print_thread(&file, i);
    gmonfmt_file_free(&file);
    return fclose(stream);
}
