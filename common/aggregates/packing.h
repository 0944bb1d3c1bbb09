/* packing.h: values as bytes within an aggregate's state, a column at a time. */
#pragma once
#include "common/expressions/call.h"

/* The bytes that any value of the type takes: 4, 8 or 16, or 0 for text. */
size_t packed_width(Type type);
/* The values at that width, a double as an integer in its order. */
const void *packed_numbers(Arena *arena, const Vector *vector, size_t count, size_t width);
Value packed_number_value(Type type, Int128 number);

/* The call's result as texts of one length that lie in a row. It uses the call's state. */
Vector packed_rows(Call *call, const void *bytes, size_t row_bytes);
/* The reverse, for texts that are none of them shorter; NULL unless they lie so. */
static inline const char *packed_run(const Vector *vector, size_t count, size_t row_bytes)
{
    const uint32_t *offsets = vector->values;
    const bool is_run = vector->form == FORM_PACKED && vector->rows == NULL &&
                        offsets[count] - offsets[0] == count * row_bytes;
    return is_run ? vector->heap + offsets[0] : NULL;
}

/* Sort keys are the call's arguments from `first` on, in threes: a value, is_descending and
 * nulls_first. Their bytes order as the rows do, and no row's are the start of another's. The first
 * of these adds their size to each text's length, and the second appends them. */
void packed_keys_measure(const Call *call, size_t first, Text *texts);
void packed_keys_append(const Call *call, size_t first, Text *texts);

/* One number of such a key. `flip` is all ones for a descending order, else 0. */
static inline void packed_number_key_append(Text *text, Int128 number, size_t width, uint64_t flip)
{
    const uint64_t sign = UINT64_C(1) << 63;
    if (width == sizeof(int32_t)) {
        const uint32_t word = __builtin_bswap32((uint32_t)((uint64_t)number ^ sign >> 32 ^ flip));
        text_append(text, &word, sizeof word);
        return;
    }
    const uint64_t high = (uint64_t)(width == sizeof(Int128) ? number >> 64 : number);
    text_append(text, &(uint64_t){__builtin_bswap64(high ^ sign ^ flip)}, sizeof(uint64_t));
    if (width == sizeof(Int128))
        text_append(text, &(uint64_t){__builtin_bswap64((uint64_t)number ^ flip)},
                    sizeof(uint64_t));
}
