#include "coordinator/pgwire/values/pg_values.h"

#include "common/types/array.h"
#include "common/types/cast.h"
#include "common/types/duration.h"
#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"
#include "coordinator/pgwire/message.h"
#include "coordinator/pgwire/values/pg_numeric.h"
#include "coordinator/pgwire/values/pg_types.h"

/* PostgreSQL counts days and microseconds from the start of 2000. */
static Int128 epoch_of(TypeId id)
{
    if (id == TYPE_TIMESTAMP || id == TYPE_TIMESTAMPTZ)
        return DAYS_FROM_1970_TO_2000 * (Int128)MICROSECONDS_PER_DAY;
    return id == TYPE_DATE ? DAYS_FROM_1970_TO_2000 : 0;
}

static Text encode_duration(Duration duration, char *space)
{
    char *end = store_big_endian(space, (uint64_t)duration.microseconds, sizeof(int64_t));
    end = store_big_endian(end, (uint32_t)duration.days, sizeof(int32_t));
    end = store_big_endian(end, (uint32_t)duration.months, sizeof(int32_t));
    return (Text){space, (size_t)(end - space)};
}

static uint64_t bits_from_real(double real, TypeId id)
{
    const union {
        float real;
        uint32_t bits;
    } narrow = {(float)real};
    const union {
        double real;
        uint64_t bits;
    } wide = {real};
    return id == TYPE_REAL ? narrow.bits : wide.bits;
}

static Text encode_binary_scalar(Type type, Value value, char *space)
{
    if (type_class(type) == CLASS_TEXT)
        return value.text;
    if (type.id == TYPE_INTERVAL)
        return encode_duration(duration_unpack(value.exact), space);
    if (type.id == TYPE_DECIMAL)
        return pg_numeric_encode(type, value.exact, space);
    uint64_t bits;
    if (type_class(type) == CLASS_REAL)
        bits = bits_from_real(value.real, type.id);
    else
        bits = (uint64_t)(value.exact - epoch_of(type.id));
    const size_t width = (size_t)pg_type_size(type);
    return (Text){store_big_endian(space, bits, sizeof bits) - width, width};
}

/* The count of dimensions, whether there are NULLs and the elements' OID; each dimension's length
 * and first subscript; then the elements, as a row's fields are. */
static Status encode_binary_array(Arena *arena, Type element, Text array, Text *out, Error *err)
{
    ElementList elements;
    TRY(array_read(arena, array, element, &elements, err));
    bool has_nulls = false;
    FOR_EACH (value, &elements)
        has_nulls |= value->is_null;
    Buffer bytes = {0};
    message_add_int32(&bytes, elements.count > 0);
    message_add_int32(&bytes, has_nulls);
    message_add_int32(&bytes, (int32_t)pg_type_oid(element));
    if (elements.count > 0) {
        message_add_int32(&bytes, (int32_t)elements.count);
        message_add_int32(&bytes, 1);
    }
    FOR_EACH (value, &elements) {
        char space[FORMAT_MAX_BYTES];
        const Text field =
            value->is_null ? text_of("") : encode_binary_scalar(element, *value, space);
        message_add_int32(&bytes, value->is_null ? -1 : (int32_t)field.length);
        buffer_append(&bytes, field.bytes, field.length);
    }
    *out = text_copy(arena, (Text){bytes.bytes, bytes.length});
    buffer_destroy(&bytes);
    return STATUS_OK;
}

Status pg_value_encode(Arena *arena, Type type, WireFormat format, Value value,
                       char space[FORMAT_MAX_BYTES], Text *out, Error *err)
{
    if (format == WIRE_BINARY && type.id == TYPE_ARRAY)
        return encode_binary_array(arena, type_element_of(type), value.text, out, err);
    if (format == WIRE_BINARY) {
        *out = encode_binary_scalar(type, value, space);
    } else if (type.id == TYPE_BOOLEAN) {
        space[0] = value.exact != 0 ? 't' : 'f';
        *out = (Text){space, 1};
    } else {
        *out = format_printable(arena, type, value, space);
    }
    return STATUS_OK;
}

static Status check_text(Text text, Error *err)
{
    if (!utf8_is_valid(text) || memchr(text.bytes, '\0', text.length) != NULL)
        return error_set(err, SQLSTATE_INVALID_ENCODING, "a value is not UTF-8 text");
    return STATUS_OK;
}

static double real_from_bits(uint64_t bits, size_t width)
{
    const union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double real;
    } wide = {bits};
    return width == sizeof(float) ? narrow.real : wide.real;
}

static Status decode_duration(Text bytes, Value *out, Error *err)
{
    PgMessage fields = {.rest = bytes};
    const int64_t high = message_read_int32(&fields);
    const int64_t microseconds = high * (INT64_C(1) << 32) + (uint32_t)message_read_int32(&fields);
    const int32_t days = message_read_int32(&fields);
    if (duration_make(message_read_int32(&fields), days, microseconds, &out->exact))
        return STATUS_OK;
    return error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE, "an interval is out of range");
}

static Status decode_fixed(const PgType *row, Text bytes, Value *out, Error *err)
{
    if (bytes.length != (size_t)row->size)
        return error_set(err, SQLSTATE_INVALID_BINARY, "a binary %s has %d bytes, not %zu",
                         row->name, row->size, bytes.length);
    if (row->id == TYPE_INTERVAL)
        return decode_duration(bytes, out, err);
    uint64_t bits = row->oid != OID_OID && (bytes.bytes[0] & 0x80) != 0 ? UINT64_MAX : 0;
    for (size_t offset = 0; offset < bytes.length; offset++)
        bits = bits << 8 | (uint8_t)bytes.bytes[offset];
    if (type_class(type_of(row->id)) == CLASS_REAL) {
        out->real = real_from_bits(bits, bytes.length);
        return STATUS_OK;
    }
    out->exact = row->id == TYPE_BOOLEAN ? bits != 0 : (int64_t)bits + epoch_of(row->id);
    if (type_holds(type_of(row->id), out->exact, out->exact))
        return STATUS_OK;
    if (row->id == TYPE_TIME)
        return error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE, "a time must lie within a day");
    return error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE, "a %s must lie in the years %d to %d",
                     row->name, YEAR_MIN, YEAR_MAX);
}

/* What values are read as. */
typedef struct Reader {
    Arena *arena;
    const PgType *row;
    WireFormat format;
    ZoneId zone;
} Reader;

static Status decode_scalar(const Reader *reader, Text bytes, Type *type, Value *out, Error *err)
{
    const PgType *row = reader->row;
    const WireFormat format = reader->format;
    *type = type_in_zone(type_of(row->id), reader->zone);
    *out = (Value){0};
    if (format == WIRE_BINARY && row->id == TYPE_BINARY)
        return parse_value(bytes, *type, out, err);
    if (format == WIRE_BINARY && row->id == TYPE_DECIMAL)
        return pg_numeric_decode(bytes, type, &out->exact, err);
    if (format == WIRE_BINARY && row->id != TYPE_TEXT)
        return decode_fixed(row, bytes, out, err);
    TRY(check_text(bytes, err));
    if (row->id == TYPE_DECIMAL)
        return pg_numeric_parse(bytes, type, &out->exact, err);
    return parse_printable(reader->arena, bytes, *type, out, err);
}

/* As array_split, for the binary form. The first subscript is not kept. */
static Status split_binary_array(Arena *arena, const PgType *row, Text bytes, ElementList *out,
                                 Error *err)
{
    PgMessage fields = {.rest = bytes};
    const int32_t dimensions = message_read_int32(&fields);
    if (dimensions > 1)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "an array of more than one dimension is not supported");
    (void)message_read_int32(&fields);
    const uint32_t oid = (uint32_t)message_read_int32(&fields);
    const uint32_t count = dimensions == 1 ? (uint32_t)message_read_int32(&fields) : 0;
    if (dimensions == 1)
        (void)message_read_int32(&fields);
    while (out->count < count && !fields.is_malformed) {
        Value element;
        element.is_null = !message_read_field(&fields, &element.text);
        LIST_APPEND(arena, out, element);
    }
    if (dimensions < 0 || oid != row->oid || fields.is_malformed || fields.rest.length > 0)
        return error_set(err, SQLSTATE_INVALID_BINARY, "a binary array of %s is malformed",
                         row->name);
    return STATUS_OK;
}

/* Numerics come with scales of their own, and an array's elements share one. */
static Status unify_decimals(ElementList *elements, const Type *types, Type *common, Error *err)
{
    unsigned scale = 0;
    for (size_t index = 0; index < elements->count; index++)
        scale = MAX(scale, types[index].scale);
    *common = type_decimal(DECIMAL_MAX_DIGITS, scale);
    for (size_t index = 0; index < elements->count; index++) {
        Value *value = &elements->items[index];
        if (!value->is_null)
            TRY(cast_value(NULL, types[index], *common, true, *value, value, err));
    }
    return STATUS_OK;
}

static Status decode_array(const Reader *reader, Text bytes, Type *type, Value *out, Error *err)
{
    Arena *arena = reader->arena;
    const PgType *row = reader->row;
    const WireFormat format = reader->format;
    ElementList elements = {0};
    if (format == WIRE_TEXT)
        TRY(check_text(bytes, err));
    TRY(format == WIRE_TEXT ? array_split(arena, bytes, &elements, err)
                            : split_binary_array(arena, row, bytes, &elements, err));
    Type *types = ARENA_ZEROED(arena, Type, elements.count);
    for (size_t index = 0; index < elements.count; index++) {
        Value *value = &elements.items[index];
        if (!value->is_null)
            TRY(decode_scalar(reader, value->text, &types[index], value, err));
    }
    Type element = type_in_zone(type_of(row->id), reader->zone);
    if (row->id == TYPE_DECIMAL)
        TRY(unify_decimals(&elements, types, &element, err));
    *type = type_array_of(element);
    *out = (Value){.text = array_write(arena, element, elements.items, elements.count)};
    return STATUS_OK;
}

Status pg_value_decode(Arena *arena, uint32_t oid, WireFormat format, ZoneId zone, Text bytes,
                       Type *type, Value *out, Error *err)
{
    const PgType *row = pg_type_find(oid);
    assert(row != NULL);
    bytes = text_copy(arena, bytes);
    const Reader reader = {arena, row, format, zone};
    return oid == row->array_oid ? decode_array(&reader, bytes, type, out, err)
                                 : decode_scalar(&reader, bytes, type, out, err);
}
