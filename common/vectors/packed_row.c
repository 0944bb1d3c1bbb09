#include "common/vectors/packed_row.h"

#include "common/varint.h"

void packed_row_append(Buffer *row, TypeClass class, Value value)
{
    if (value.is_null) {
        varint_append(row, 0);
        return;
    }
    Text bytes = value.text;
    if (class == CLASS_EXACT)
        bytes = (Text){(const char *)&value.exact, width_for_range(value.exact, value.exact)};
    else if (class == CLASS_REAL)
        bytes = (Text){(const char *)&value.real, sizeof value.real};
    varint_append(row, bytes.length + 1);
    buffer_append(row, bytes.bytes, bytes.length);
}

void packed_row_append_from(Buffer *row, const Batch *batch, size_t index)
{
    for (size_t column = 0; column < batch->column_count; column++) {
        const Vector *vector = &batch->columns[column];
        packed_row_append(row, vector_class(vector), vector_value(vector, index));
    }
}

/* Takes the next value's bytes off the row. False for NULL. */
static bool take_field(Text *row, Text *field)
{
    size_t number = 0;
    for (unsigned shift = 0; row->length > 0 && shift < 64; shift += 7) {
        const uint8_t byte = (uint8_t)*row->bytes;
        *row = text_after(*row, 1);
        number |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    if (number == 0)
        return false;
    *field = (Text){row->bytes, MIN(number - 1, row->length)};
    *row = text_after(*row, field->length);
    return true;
}

Value packed_row_next(Text *row, TypeClass class)
{
    Text field;
    if (!take_field(row, &field))
        return (Value){.is_null = true};
    Value value = {0};
    if (class == CLASS_TEXT) {
        value.text = field;
    } else if (class == CLASS_REAL) {
        memcpy(&value.real, field.bytes, MIN(field.length, sizeof value.real));
    } else {
        value.exact = field.length > 0 && (int8_t)field.bytes[field.length - 1] < 0 ? -1 : 0;
        memcpy(&value.exact, field.bytes, MIN(field.length, sizeof value.exact));
    }
    return value;
}

Text packed_row_skip(Text *row, size_t count)
{
    const Text whole = *row;
    for (Text field; count > 0 && row->length > 0; count--)
        take_field(row, &field);
    return (Text){whole.bytes, whole.length - row->length};
}

Value packed_row_value(Text row, size_t column, TypeClass class)
{
    packed_row_skip(&row, column);
    return packed_row_next(&row, class);
}

Text packed_row_rearrange(Arena *arena, Text row, const uint32_t *sources, size_t count,
                          Text defaults)
{
    Buffer packed = {0};
    /* Sources mostly rise, so the search goes on from where it stopped. */
    Text rest = row;
    size_t rest_column = 0;
    for (size_t column = 0; column < count; column++) {
        Text field = packed_row_skip(&defaults, 1);
        if (sources[column] != NO_SOURCE) {
            if (sources[column] < rest_column) {
                rest = row;
                rest_column = 0;
            }
            packed_row_skip(&rest, sources[column] - rest_column);
            field = packed_row_skip(&rest, 1);
            rest_column = sources[column] + 1;
        }
        if (field.length == 0)
            varint_append(&packed, 0);
        else
            buffer_append(&packed, field.bytes, field.length);
    }
    const Text result = text_copy(arena, (Text){buffer_string(&packed), packed.length});
    buffer_destroy(&packed);
    return result;
}
