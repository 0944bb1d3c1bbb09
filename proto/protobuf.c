#include "proto/protobuf.h"

#include "common/varint.h"

enum { WIRE_TYPE_BITS = 3 };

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

/* Removes one field from *rest. False if it is malformed. */
static bool take_field(Text *rest, uint64_t *tag, Text *value)
{
    uint64_t length;
    if (!varint_take(rest, tag))
        return false;
    switch (*tag % (1 << WIRE_TYPE_BITS)) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return varint_take(rest, &length);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        length = sizeof(uint32_t);
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        length = sizeof(uint64_t);
        break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        if (!varint_take(rest, &length))
            return false;
        break;
    default:
        return false;
    }
    if (length > rest->length)
        return false;
    *value = text_take(rest, length);
    return true;
}

void *protobuf_unpack_without(Arena *arena, const ProtobufCMessageDescriptor *descriptor,
                              Text bytes, const char *field_name, TextList *values)
{
    const uint64_t number =
        protobuf_c_message_descriptor_get_field_by_name(descriptor, field_name)->id;
    const uint64_t wanted_tag = number << WIRE_TYPE_BITS | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    Buffer others = {0};
    bool is_sound = true;
    while (is_sound && bytes.length > 0) {
        const char *start = bytes.bytes;
        uint64_t tag;
        Text value = {0};
        is_sound = take_field(&bytes, &tag, &value);
        if (is_sound && tag == wanted_tag)
            LIST_APPEND(arena, values, value);
        else
            buffer_append(&others, start, (size_t)(bytes.bytes - start));
    }
    void *message =
        is_sound ? protobuf_unpack(arena, descriptor, (Text){others.bytes, others.length}) : NULL;
    buffer_destroy(&others);
    return message;
}

Text protobuf_pack_text(Arena *arena, const ProtobufCMessage *body)
{
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(body));
    return (Text){(const char *)bytes, protobuf_c_message_pack(body, bytes)};
}
