/* With an auditor present, glibc sizes static TLS before it loads the libraries, so their
 * initial-exec TLS must fit in a reserve. The reserve comes out of every thread's stack, and a
 * generous one would break programs with small stacks; so it is measured. */
#include "report/record/static_tls.h"

#include "report/base/array.h"
#include "report/image/object.h"
#include "report/record/program.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/param.h>

/* For programs that the command starts without naming them: enough for jemalloc. */
#define LEAST_RESERVE 3072
#define MOST_WORDS 32

#ifdef __aarch64__
#define ABI_LOADER "/lib/ld-linux-aarch64.so.1"
#else
#define ABI_LOADER "/lib64/ld-linux-x86-64.so.2"
#endif

static uint64_t tls_size(const char *path)
{
    const char *cause;
    struct object *object = object_open(path, &cause);
    uint64_t size = object ? object->tls_size : 0;

    object_close(object);
    return size;
}

/* The loader prints "\tNAME => PATH (ADDRESS)" for each library, or leaves out "NAME => ". */
static uint64_t listed_tls_size(char *line)
{
    char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
    char *path = arrow ? arrow + strlen(" => ") : line + 1;

    if (!end || end <= path)
        return 0;
    end[-1] = '\0';
    return tls_size(path);
}

/* A static gprofx has none, and falls back on the path that the ABI fixes. */
static const char *own_loader(void)
{
    Dl_info loader;

    return dladdr((void *)getauxval(AT_BASE), &loader) ? loader.dli_fname : ABI_LOADER;
}

/* Lists the libraries with our own dynamic loader, which runs none of the program's code. */
static uint64_t libraries_tls_size(char *program)
{
    struct pex_obj *lister = pex_init(PEX_USE_PIPES, "gprofx", NULL);
    char *line = NULL;
    size_t capacity = 0;
    uint64_t size = 0;
    int error;

    if (!pex_run(lister, PEX_STDERR_TO_STDOUT, own_loader(),
                 (char *[]){"ld.so", "--list", program, NULL}, NULL, NULL, &error)) {
        FILE *list = pex_read_output(lister, false);

        while (list && getline(&line, &capacity, list) > 0)
            size += listed_tls_size(line);
    }
    free(line);
    pex_free(lister);
    return size;
}

static bool is_dynamic_program(const char *path)
{
    const char *cause;
    struct object *object = object_open(path, &cause);
    bool dynamic = object && object->has_interpreter;

    object_close(object);
    return dynamic;
}

/* Every word is tried, since the program may follow a launcher such as env or mpirun. */
uint64_t static_tls_reserve(char **command)
{
    uint64_t reserve = LEAST_RESERVE;

    for (size_t i = 0; i < MOST_WORDS && command[i]; i++) {
        char *program = program_find(command[i]);
        uint64_t size = program && is_dynamic_program(program) ? libraries_tls_size(program) : 0;

        reserve = MAX(reserve, size);
        free(program);
    }
    return reserve;
}
