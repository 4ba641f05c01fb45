/* Writes one line to standard error, without stdio and without raising a signal. */
#include "mcount/base/warn.h"

#include "mcount/base/sys.h"
#include "mcount/base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat first_stderr;
static bool failure_told;

void warn_start(void)
{
    SYS(fstat, STDERR_FILENO, &first_stderr);
}

/* A program that closes descriptor 2 may get the number back for one of its data files. */
static bool stderr_is_for_messages(void)
{
    struct stat now = {0};

    if (SYS(fstat, STDERR_FILENO, &now) != 0)
        return false;
    return now.st_dev == first_stderr.st_dev && now.st_ino == first_stderr.st_ino;
}

/* strerror may allocate, to translate. */
static const char *describe(int error)
{
#if __GLIBC_PREREQ(2, 32)
    const char *description = strerrordesc_np(error);
#else
    const char *description = error < _sys_nerr ? _sys_errlist[error] : NULL;
#endif

    return description ? description : "Unknown error";
}

static void say(const char *const *parts, size_t count)
{
    static struct text line;

    text_set(&line, "libgmonx: ");
    for (size_t i = 0; i < count; i++)
        text_add(&line, parts[i]);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)line.bytes[i] < ' ' || line.bytes[i] == '\x7f')
            line.bytes[i] = '?';
    line.bytes[line.length] = '\n';
    if (stderr_is_for_messages())
        sys_cancel_signal_of((int)-SYS(write, STDERR_FILENO, line.bytes, line.length + 1));
}

void warn_setting(const char *name, const char *value, const char *problem)
{
    const char *parts[] = {name, "=", value, ": ", problem, "; using the default"};

    say(parts, COUNT_OF(parts));
}

void warn_failure(const char *subject, int error, const char *consequence)
{
    const char *parts[] = {subject, ": ", error ? describe(error) : "", error ? "; " : "",
                           consequence};

    if (!failure_told)
        say(parts, COUNT_OF(parts));
    failure_told = true;
}
