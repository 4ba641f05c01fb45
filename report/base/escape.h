/* Makes users' text (symbols, paths, thread names) safe to print. */
#ifndef REPORT_BASE_ESCAPE_H
#define REPORT_BASE_ESCAPE_H

/* A copy, to be freed, that is valid UTF-8 and holds no control character: each offending byte
 * is written as \xNN. Formats add their own quoting on top. */
char *escape_text(const char *text);

#endif
