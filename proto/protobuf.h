/* protobuf.h: protobuf-c messages in an arena. For the encoders alone. */
#pragma once
#include "common/error.h"
#include "common/vectors/packed_row.h"
#include "proto/transport/message.h"

#include <protobuf-c/protobuf-c.h>

/* A message with its default values. */
RETURNS_NONNULL void *protobuf_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor);
/* An array of pointers to such messages, as a repeated field holds. */
RETURNS_NONNULL void *protobuf_new_list(Arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                        size_t count);

RETURNS_NONNULL Message *protobuf_pack(MessageHeader header, const ProtobufCMessage *body);
/* NULL if the bytes are no such message. The result does not refer to them. */
void *protobuf_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Text bytes);
/* The same, but the values of one field of bytes or messages are not copied: they are added to
 * `values` as they lie in `bytes`, and the result lacks them. */
void *protobuf_unpack_without(Arena *arena, const ProtobufCMessageDescriptor *descriptor,
                              Text bytes, const char *field_name, TextList *values);
Text protobuf_pack_text(Arena *arena, const ProtobufCMessage *body);

static inline ProtobufCBinaryData protobuf_bytes(Text text)
{
    return (ProtobufCBinaryData){text.length, (uint8_t *)text.bytes};
}

static inline Text protobuf_text(ProtobufCBinaryData bytes)
{
    return bytes.len == 0 ? text_of("") : (Text){(const char *)bytes.data, bytes.len};
}

static inline const char *protobuf_string(Arena *arena, ProtobufCBinaryData bytes)
{
    return arena_string(arena, protobuf_text(bytes).bytes, bytes.len);
}
