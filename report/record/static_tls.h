/* How much static TLS a command needs set aside in order to start with the audit hook. */
#ifndef REPORT_RECORD_STATIC_TLS_H
#define REPORT_RECORD_STATIC_TLS_H

#include <stdint.h>

/* A value for glibc.rtld.optional_static_tls. */
uint64_t static_tls_reserve(char **command);

#endif
