#include "storage/parquet/thrift.h"

#include "common/memory.h"
#include "common/varint.h"

typedef enum {
    WIRE_STOP,
    WIRE_TRUE,
    WIRE_FALSE,
    WIRE_I8,
    WIRE_I16,
    WIRE_I32,
    WIRE_I64,
    WIRE_DOUBLE,
    WIRE_BINARY,
    WIRE_LIST,
    WIRE_SET,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_UUID
} WireType;

enum { NIBBLE_MAX = 15, MAX_DEPTH = 32, UUID_BYTES = 16, TRUSTED_LIST_ITEMS = 1024 };

typedef LIST(char) AnyList;

static const ThriftStruct empty_struct = {0};

static const WireType wire_types[] = {
    [THRIFT_BOOL] = WIRE_TRUE, [THRIFT_I8] = WIRE_I8,         [THRIFT_I32] = WIRE_I32,
    [THRIFT_I64] = WIRE_I64,   [THRIFT_BINARY] = WIRE_BINARY, [THRIFT_STRUCT] = WIRE_STRUCT};

static size_t item_bytes(const ThriftField *field)
{
    static const size_t by_kind[] = {[THRIFT_BOOL] = sizeof(bool),
                                     [THRIFT_I8] = sizeof(int8_t),
                                     [THRIFT_I32] = sizeof(int32_t),
                                     [THRIFT_I64] = sizeof(int64_t),
                                     [THRIFT_BINARY] = sizeof(Text)};
    return field->kind == THRIFT_STRUCT ? field->type->bytes : by_kind[field->kind];
}

static const ThriftField *find_field(const ThriftStruct *type, uint64_t id)
{
    return id < type->field_count && type->fields[id].kind != 0 ? &type->fields[id] : NULL;
}

typedef struct Reader {
    Arena *arena;
    Text rest;
    unsigned depth;
} Reader;

static bool read_struct(Reader *reader, const ThriftStruct *type, char *out);
static bool skip_value(Reader *reader, WireType wire);

static bool read_bytes(Reader *reader, uint64_t length, Text *out)
{
    *out = text_take(&reader->rest, length);
    return out->length == length;
}

static bool read_byte(Reader *reader, uint8_t *out)
{
    Text byte;
    *out = read_bytes(reader, 1, &byte) ? (uint8_t)byte.bytes[0] : 0;
    return byte.length == 1;
}

static bool read_list_header(Reader *reader, WireType *wire, uint64_t *count)
{
    uint8_t header;
    if (!read_byte(reader, &header))
        return false;
    *wire = header & NIBBLE_MAX;
    *count = header >> 4;
    return (*count < NIBBLE_MAX || varint_take(&reader->rest, count)) &&
           *count <= reader->rest.length;
}

static bool skip_items(Reader *reader, WireType first, WireType second, uint64_t count)
{
    bool is_sound = ++reader->depth <= MAX_DEPTH;
    for (uint64_t index = 0; is_sound && index < count; index++)
        is_sound = skip_value(reader, first) && (second == WIRE_STOP || skip_value(reader, second));
    reader->depth--;
    return is_sound;
}

/* A bool takes a byte here, as it does in a list. */
static bool skip_value(Reader *reader, WireType wire)
{
    uint64_t number;
    uint8_t byte;
    Text bytes;
    switch (wire) {
    case WIRE_TRUE:
    case WIRE_FALSE:
    case WIRE_I8:
        return read_byte(reader, &byte);
    case WIRE_I16:
    case WIRE_I32:
    case WIRE_I64:
        return varint_take(&reader->rest, &number);
    case WIRE_DOUBLE:
        return read_bytes(reader, sizeof(double), &bytes);
    case WIRE_UUID:
        return read_bytes(reader, UUID_BYTES, &bytes);
    case WIRE_BINARY:
        return varint_take(&reader->rest, &number) && read_bytes(reader, number, &bytes);
    case WIRE_LIST:
    case WIRE_SET:
        return read_list_header(reader, &wire, &number) &&
               skip_items(reader, wire, WIRE_STOP, number);
    case WIRE_MAP:
        return varint_take(&reader->rest, &number) &&
               (number == 0 || (read_byte(reader, &byte) &&
                                skip_items(reader, byte >> 4, byte & NIBBLE_MAX, number)));
    case WIRE_STRUCT:
        return read_struct(reader, &empty_struct, NULL);
    default:
        return false;
    }
}

static bool read_value(Reader *reader, const ThriftField *field, void *out)
{
    uint64_t number;
    if (field->kind == THRIFT_STRUCT)
        return read_struct(reader, field->type, out);
    if (field->kind == THRIFT_I8)
        return read_byte(reader, out);
    if (!varint_take(&reader->rest, &number))
        return false;
    if (field->kind == THRIFT_BINARY)
        return read_bytes(reader, number, out);
    if (field->kind == THRIFT_BOOL)
        *(bool *)out = number == WIRE_TRUE;
    else if (field->kind == THRIFT_I32)
        *(int32_t *)out = (int32_t)zigzag_decode(number);
    else
        *(int64_t *)out = zigzag_decode(number);
    return true;
}

static bool is_wire_of(const ThriftField *field, WireType wire)
{
    return wire_types[field->kind] == (wire == WIRE_FALSE ? WIRE_TRUE : wire);
}

static bool read_list(Reader *reader, const ThriftField *field, void *out)
{
    WireType wire;
    uint64_t count;
    if (!read_list_header(reader, &wire, &count))
        return false;
    if (!is_wire_of(field, wire))
        return skip_items(reader, wire, WIRE_STOP, count);
    const size_t bytes = item_bytes(field);
    AnyList list = {.capacity = MIN(count, (uint64_t)TRUSTED_LIST_ITEMS)};
    list.items = arena_allocate(reader->arena, list.capacity * bytes);
    for (; list.count < count; list.count++) {
        Error ignored;
        if (list.count == list.capacity &&
            memory_admit(2 * list.count * bytes, &ignored) != STATUS_OK)
            return false;
        list.items = list_make_room(reader->arena, list.items, list.count, &list.capacity, bytes);
        if (!read_value(reader, field, list.items + list.count * bytes))
            return false;
    }
    memcpy(out, &list, sizeof list);
    return true;
}

static bool read_field(Reader *reader, const ThriftField *field, WireType wire, char *out)
{
    if (field->presence_offset != THRIFT_REQUIRED)
        *(bool *)(out + field->presence_offset) = true;
    if (field->is_list)
        return read_list(reader, field, out + field->offset);
    if (field->kind != THRIFT_BOOL)
        return read_value(reader, field, out + field->offset);
    *(bool *)(out + field->offset) = wire == WIRE_TRUE;
    return true;
}

static bool has_required_fields(const ThriftStruct *type, uint64_t seen)
{
    for (size_t id = 1; !type->is_union && id < type->field_count; id++)
        if (type->fields[id].presence_offset == THRIFT_REQUIRED && (seen >> id & 1) == 0)
            return false;
    return true;
}

/* Writers have given one id to different types, so a field of another type is skipped. */
static bool read_fields(Reader *reader, const ThriftStruct *type, char *out)
{
    uint64_t seen = 0;
    uint64_t id = 0;
    for (uint8_t header; read_byte(reader, &header);) {
        const WireType wire = header & NIBBLE_MAX;
        if (wire == WIRE_STOP)
            return has_required_fields(type, seen);
        if (header > NIBBLE_MAX)
            id += header >> 4;
        else if (varint_take(&reader->rest, &id))
            id = (uint64_t)zigzag_decode(id);
        else
            return false;
        if (type->is_union)
            *(int32_t *)out = (int32_t)id;
        const ThriftField *field = find_field(type, id);
        if (field != NULL && (field->is_list ? wire == WIRE_LIST : is_wire_of(field, wire))) {
            seen |= UINT64_C(1) << id;
            if (!read_field(reader, field, wire, out))
                return false;
        } else if (wire > WIRE_FALSE && !skip_value(reader, wire)) {
            return false;
        }
    }
    return false;
}

static bool read_struct(Reader *reader, const ThriftStruct *type, char *out)
{
    if (type->bytes > 0)
        memset(out, 0, type->bytes);
    const bool is_sound = ++reader->depth <= MAX_DEPTH && read_fields(reader, type, out);
    reader->depth--;
    return is_sound;
}

bool thrift_read(Arena *arena, const ThriftStruct *type, Text *rest, void *out)
{
    Reader reader = {.arena = arena, .rest = *rest};
    const bool is_sound = read_struct(&reader, type, out);
    *rest = reader.rest;
    return is_sound;
}

static void write_byte(Buffer *out, size_t byte)
{
    *(uint8_t *)buffer_extend(out, 1) = (uint8_t)byte;
}

static void write_value(const ThriftField *field, const void *value, Buffer *out)
{
    switch (field->kind) {
    case THRIFT_BOOL:
        write_byte(out, *(const bool *)value ? WIRE_TRUE : WIRE_FALSE);
        break;
    case THRIFT_I8:
        buffer_append(out, value, 1);
        break;
    case THRIFT_I32:
        varint_append(out, zigzag_encode(*(const int32_t *)value));
        break;
    case THRIFT_I64:
        varint_append(out, zigzag_encode(*(const int64_t *)value));
        break;
    case THRIFT_BINARY:
        varint_append(out, ((const Text *)value)->length);
        buffer_append(out, ((const Text *)value)->bytes, ((const Text *)value)->length);
        break;
    case THRIFT_STRUCT:
        thrift_write(field->type, value, out);
        break;
    }
}

static void write_list(const ThriftField *field, const void *value, Buffer *out)
{
    AnyList list;
    memcpy(&list, value, sizeof list);
    write_byte(out, MIN(list.count, (size_t)NIBBLE_MAX) << 4 | wire_types[field->kind]);
    if (list.count >= NIBBLE_MAX)
        varint_append(out, list.count);
    for (size_t index = 0; index < list.count; index++)
        write_value(field, list.items + index * item_bytes(field), out);
}

static void write_field(const ThriftField *field, size_t id, size_t last_id, const char *owner,
                        Buffer *out)
{
    const void *value = owner + field->offset;
    const bool is_in_header = field->kind == THRIFT_BOOL && !field->is_list;
    WireType wire = field->is_list ? WIRE_LIST : wire_types[field->kind];
    if (is_in_header && !*(const bool *)value)
        wire = WIRE_FALSE;
    const bool is_near = id - last_id <= NIBBLE_MAX;
    write_byte(out, (is_near ? (id - last_id) << 4 : 0) | wire);
    if (!is_near)
        varint_append(out, zigzag_encode((int64_t)id));
    if (field->is_list)
        write_list(field, value, out);
    else if (!is_in_header)
        write_value(field, value, out);
}

static bool is_present(const ThriftField *field, const char *owner)
{
    return field->kind != 0 && (field->presence_offset == THRIFT_REQUIRED ||
                                *(const bool *)(owner + field->presence_offset));
}

void thrift_write(const ThriftStruct *type, const void *value, Buffer *out)
{
    static const ThriftField empty_member = {.kind = THRIFT_STRUCT, .type = &empty_struct};
    if (type->is_union) {
        const size_t id = (size_t)((const int32_t *)value)[0];
        const ThriftField *field = find_field(type, id);
        write_field(field != NULL ? field : &empty_member, id, 0, value, out);
    }
    for (size_t id = 1, last_id = 0; !type->is_union && id < type->field_count; id++) {
        if (is_present(&type->fields[id], value)) {
            write_field(&type->fields[id], id, last_id, value, out);
            last_id = id;
        }
    }
    write_byte(out, WIRE_STOP);
}
