#include "common/aggregates/packing.h"

#include "common/kernels/level.h"

size_t packed_width(Type type)
{
    if (type_class(type) != CLASS_EXACT)
        return type_class(type) == CLASS_REAL ? sizeof(double) : 0;
    Int128 min, max;
    type_range(type, &min, &max);
    return MAX(width_for_range(min, max), sizeof(int32_t));
}

const void *packed_numbers(Arena *arena, const Vector *vector, size_t count, size_t width)
{
    const Vector ordered = vector_ordered(arena, vector, count);
    return vector_integers(arena, &ordered, count, (uint8_t)width);
}

Value packed_number_value(Type type, Int128 number)
{
    if (type_class(type) == CLASS_REAL)
        return (Value){.real = real_from_ordered((int64_t)number)};
    return (Value){.exact = number};
}

Vector packed_rows(Call *call, const void *bytes, size_t row_bytes)
{
    if (call->state == NULL)
        call->state = arena_allocate_zeroed(call->arena, sizeof(LIST(uint32_t)));
    LIST(uint32_t) *offsets = call->state;
    while (offsets->count <= call->count)
        LIST_APPEND(call->arena, offsets, (uint32_t)(offsets->count * row_bytes));
    return (Vector){
        .form = FORM_PACKED, .width = sizeof(uint32_t), .values = offsets->items, .heap = bytes};
}

void packed_keys_measure(const Call *call, size_t first, Text *texts)
{
    for (size_t index = first; index < call_argument_count(call); index += 3) {
        const size_t width = packed_width(expr_argument(call->expr, index)->type);
        const Text *keys = width == 0 ? call_texts(call, index) : NULL;
        const uint8_t *nulls = vector_nulls(call->scratch, &call->arguments[index], call->count);
        for (size_t row = 0; row < call->count; row++) {
            const size_t key_bytes = keys != NULL ? keys[row].length + 1 : width;
            texts[row].length += 1 + (nulls != NULL && nulls[row] ? 0 : key_bytes);
        }
    }
}

/* UTF-8 has no byte 0xff, which leaves room for a terminator below all the others. */
static void append_text_key(Text *text, Text key, uint8_t flip)
{
    uint8_t *end = (uint8_t *)text->bytes + text->length;
    for (size_t offset = 0; offset < key.length; offset++)
        end[offset] = (uint8_t)((uint8_t)key.bytes[offset] + 1U) ^ flip;
    end[key.length] = flip;
    text->length += key.length + 1;
}

static void append_key(const Call *call, size_t index, Text *texts)
{
    const Vector *key = &call->arguments[index];
    const uint64_t flip = vector_value(key + 1, 0).exact != 0 ? UINT64_MAX : 0;
    const bool nulls_first = vector_value(key + 2, 0).exact != 0;
    const size_t width = packed_width(expr_argument(call->expr, index)->type);
    const size_t count = call->count;
    const uint8_t *nulls = vector_nulls(call->scratch, key, count);
    const void *values =
        width == 0 ? call_texts(call, index) : packed_numbers(call->scratch, key, count, width);
    for (size_t row = 0; row < count; row++) {
        const bool is_null = nulls != NULL && nulls[row] != 0;
        Text text = texts[row];
        text_append(&text, &(uint8_t){is_null != nulls_first}, 1);
        if (!is_null && width == 0)
            append_text_key(&text, ((const Text *)values)[row], (uint8_t)flip);
        else if (!is_null)
            packed_number_key_append(&text, load_wide(values, row, width), width, flip);
        texts[row].length = text.length;
    }
}

void packed_keys_append(const Call *call, size_t first, Text *texts)
{
    for (size_t index = first; index < call_argument_count(call); index += 3)
        append_key(call, index, texts);
}
