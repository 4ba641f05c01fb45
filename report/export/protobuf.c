/* Appends protocol buffer fields to a growing array of bytes. */
#include "report/export/protobuf.h"

#include "report/base/array.h"

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
};

static void add_byte(struct message *message, unsigned char byte)
{
    *ARRAY_PUSH(message->bytes, message->size, message->capacity) = byte;
}

void message_add_varint(struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        add_byte(message, (value & 0x7f) | 0x80);
    add_byte(message, value);
}

void message_add_number(struct message *message, unsigned field, uint64_t value)
{
    message_add_varint(message, field << 3 | WIRE_VARINT);
    message_add_varint(message, value);
}

void message_add_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
    message_add_varint(message, field << 3 | WIRE_BYTES);
    message_add_varint(message, size);
    for (size_t i = 0; i < size; i++)
        add_byte(message, ((const unsigned char *)bytes)[i]);
}

void message_nest(struct message *message, unsigned field, struct message *inner)
{
    message_add_bytes(message, field, inner->bytes, inner->size);
    free(inner->bytes);
    *inner = (struct message){0};
}
