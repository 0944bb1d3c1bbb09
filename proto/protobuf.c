#include "proto/protobuf.h"

void *protobuf_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_allocate(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

void *protobuf_new_list(Arena *arena, const ProtobufCMessageDescriptor *descriptor, size_t count)
{
    void **list = ARENA_ARRAY(arena, void *, count);
    for (size_t index = 0; index < count; index++)
        list[index] = protobuf_new(arena, descriptor);
    return (void *)list;
}

Message *protobuf_pack(MessageHeader header, const ProtobufCMessage *body)
{
    Message *message = message_create(header, protobuf_c_message_get_packed_size(body));
    protobuf_c_message_pack(body, (uint8_t *)message->body);
    return message;
}

static void *allocate(void *arena, size_t bytes)
{
    return arena_allocate(arena, bytes);
}

static void leave_to_arena(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

void *protobuf_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Text bytes)
{
    ProtobufCAllocator allocator = {allocate, leave_to_arena, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.length,
                                     (const uint8_t *)bytes.bytes);
}

Text protobuf_pack_text(Arena *arena, const ProtobufCMessage *body)
{
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(body));
    return (Text){(const char *)bytes, protobuf_c_message_pack(body, bytes)};
}
