/* Just enough of the protocol buffer encoding to write a pprof profile. */
#ifndef REPORT_EXPORT_PROTOBUF_H
#define REPORT_EXPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct message {
    unsigned char *bytes;
    size_t size, capacity;
};

/* An element of a packed field. */
void message_add_varint(struct message *message, uint64_t value);

void message_add_number(struct message *message, unsigned field, uint64_t value);
void message_add_bytes(struct message *message, unsigned field, const void *bytes, size_t size);

/* Adds `inner` as a field, and frees it. */
void message_nest(struct message *message, unsigned field, struct message *inner);

#endif
