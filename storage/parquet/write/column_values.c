#include "storage/parquet/write/column_values.h"

#include "storage/parquet/write/dictionaries.h"

enum {
    /* Below this many values for each entry, a dictionary of numbers is not tried. */
    LEAST_INTEGERS_PER_ENTRY = 8,
    LEAST_OTHERS_PER_ENTRY = 3,
    ENTRY_BITS = 32 /* about what one takes once it is compressed */
};

static size_t item_bytes(ItemKind kind)
{
    return kind == ITEMS_NUMBERS ? sizeof(int64_t)
           : kind == ITEMS_WIDE  ? sizeof(Int128)
                                 : sizeof(Text);
}

static void gather_nulls(Arena *arena, const BatchList *batches, size_t column, ColumnValues *out)
{
    bool may_have_nulls = false;
    FOR_EACH (batch, batches) {
        out->row_count += batch->row_count;
        may_have_nulls |= batch->columns[column].nulls != NULL;
    }
    out->value_count = out->row_count;
    if (!may_have_nulls)
        return;
    uint8_t *nulls = ARENA_ARRAY(arena, uint8_t, out->row_count);
    uint8_t *next = nulls;
    FOR_EACH (batch, batches) {
        vector_copy_nulls(&batch->columns[column], batch->row_count, next);
        next += batch->row_count;
    }
    size_t null_count = 0;
    for (size_t row = 0; row < out->row_count; row++)
        null_count += nulls[row];
    out->value_count -= null_count;
    out->nulls = null_count > 0 ? nulls : NULL;
}

/* Closes up an array that has something for every row. */
static ALWAYS_INLINE void drop_null_rows(const ColumnValues *values, void *array, size_t bytes)
{
    const uint8_t *nulls = values->nulls;
    const size_t count = nulls != NULL ? values->row_count : 0;
    char *kept = array;
    for (size_t row = 0; row < count; row++) {
        memmove(kept, (char *)array + row * bytes, bytes);
        kept += nulls[row] != 0 ? 0 : bytes;
    }
}

static ItemKind item_kind(const BatchList *batches, size_t column, ParquetType type)
{
    if (type == PARQUET_BYTE_ARRAY)
        return ITEMS_TEXTS;
    FOR_EACH (batch, batches)
        if (type == PARQUET_FIXED_LEN_BYTE_ARRAY && !vector_fits_int64(&batch->columns[column]))
            return ITEMS_WIDE;
    return ITEMS_NUMBERS;
}

static void gather_items(Arena *arena, const BatchList *batches, size_t column, ColumnValues *out)
{
    const size_t bytes = item_bytes(out->kind);
    char *next = out->items = arena_allocate(arena, out->row_count * bytes);
    FOR_EACH (batch, batches) {
        const Vector *vector = &batch->columns[column];
        const size_t count = batch->row_count;
        if (out->kind == ITEMS_TEXTS)
            vector_copy_texts(vector, count, (Text *)next);
        else if (vector->form == FORM_REAL)
            memcpy(next, vector_reals(arena, vector, count), count * bytes);
        else
            vector_copy_integers(vector, count, (uint8_t)bytes, next);
        next += count * bytes;
    }
    if (out->kind == ITEMS_NUMBERS)
        drop_null_rows(out, out->items, sizeof(int64_t));
    else
        drop_null_rows(out, out->items, bytes);
    out->item_count = out->value_count;
}

typedef struct Spread {
    int64_t min, max;
    unsigned step_bits; /* that tell the steps between neighbours apart */
} Spread;

static Spread measure_spread(const int64_t *numbers, size_t count)
{
    Spread spread = {numbers[0], numbers[0], 0};
    int64_t least_step = count > 1 ? INT64_MAX : 0;
    int64_t greatest_step = count > 1 ? INT64_MIN : 0;
    for (size_t index = 1; index < count; index++) {
        const int64_t step = (int64_t)((uint64_t)numbers[index] - (uint64_t)numbers[index - 1]);
        least_step = MIN(least_step, step);
        greatest_step = MAX(greatest_step, step);
        spread.min = MIN(spread.min, numbers[index]);
        spread.max = MAX(spread.max, numbers[index]);
    }
    spread.step_bits = bit_length((uint64_t)greatest_step - (uint64_t)least_step);
    return spread;
}

/* Readers disagree about steps that wrap around, so none may. */
static bool suits_deltas(ParquetType type, Spread spread)
{
    const unsigned range_bits = bit_length((uint64_t)spread.max - (uint64_t)spread.min);
    return (type == PARQUET_INT32 && range_bits <= 30) ||
           (type == PARQUET_INT64 && range_bits <= 62 && spread.step_bits <= 32);
}

static void choose_number_encoding(Arena *arena, ColumnValues *values)
{
    const size_t count = values->value_count;
    const Spread spread = measure_spread(values->numbers, count);
    size_t most_entries = count / LEAST_OTHERS_PER_ENTRY;
    if (suits_deltas(values->type, spread)) {
        values->encoding = ENCODING_DELTA_BINARY_PACKED;
        /* The largest dictionary that is still smaller than the deltas. */
        most_entries = count / LEAST_INTEGERS_PER_ENTRY;
        while (most_entries > 0 &&
               most_entries * ENTRY_BITS + count * bit_length(most_entries - 1) >
                   count * spread.step_bits)
            most_entries = power_of_two_above(most_entries) / 2;
    }
    if (most_entries > 0)
        dictionary_of_numbers(arena, spread.min, spread.max, most_entries, values);
}

ColumnValues column_values_gather(Arena *arena, const BatchList *batches, size_t column,
                                  ParquetType type)
{
    ColumnValues values = {
        .type = type, .encoding = ENCODING_PLAIN, .kind = item_kind(batches, column, type)};
    gather_nulls(arena, batches, column, &values);
    if (values.value_count == 0)
        return values;
    if (values.kind == ITEMS_TEXTS && code_texts(arena, batches, column, &values)) {
        drop_null_rows(&values, values.codes, sizeof(uint32_t));
        drop_unused_texts(arena, &values);
        return values;
    }
    gather_items(arena, batches, column, &values);
    if (values.kind == ITEMS_WIDE)
        dictionary_of_wides(arena, values.value_count / LEAST_OTHERS_PER_ENTRY, &values);
    else if (values.kind == ITEMS_NUMBERS && type != PARQUET_BOOLEAN)
        choose_number_encoding(arena, &values);
    return values;
}

static void write_plain_texts(const Text *texts, size_t count, Buffer *out)
{
    size_t bytes = count * sizeof(uint32_t);
    for (size_t index = 0; index < count; index++)
        bytes += texts[index].length;
    Text plain = {buffer_extend(out, bytes), 0};
    for (size_t index = 0; index < count; index++) {
        text_append(&plain, &(uint32_t){(uint32_t)texts[index].length}, sizeof(uint32_t));
        text_extend(&plain, texts[index]);
    }
}

static void write_big_endian(const ColumnValues *values, size_t first, size_t count, Buffer *out)
{
    Text plain = {buffer_extend(out, count * sizeof(Int128)), 0};
    for (size_t index = first; index < first + count; index++) {
        const UInt128 value =
            (UInt128)(values->kind == ITEMS_WIDE ? values->wides[index] : values->numbers[index]);
        const uint64_t halves[] = {__builtin_bswap64((uint64_t)(value >> 64)),
                                   __builtin_bswap64((uint64_t)value)};
        text_append(&plain, halves, sizeof halves);
    }
}

static void write_floats(const int64_t *numbers, size_t count, Buffer *out)
{
    Text plain = {buffer_extend(out, count * sizeof(float)), 0};
    for (size_t index = 0; index < count; index++) {
        double real;
        memcpy(&real, &numbers[index], sizeof real);
        text_append(&plain, &(float){(float)real}, sizeof(float));
    }
}

static ALWAYS_INLINE void write_low_bytes(const int64_t *numbers, size_t count, size_t bytes,
                                          Buffer *out)
{
    char *plain = buffer_extend(out, count * bytes);
    for (size_t index = 0; index < count; index++)
        memcpy(plain + index * bytes, &numbers[index], bytes);
}

void column_values_write_plain(const ColumnValues *values, size_t first, size_t count, Buffer *out)
{
    if (count == 0)
        return;
    switch (values->type) {
    case PARQUET_BYTE_ARRAY:
        write_plain_texts(values->texts + first, count, out);
        break;
    case PARQUET_FIXED_LEN_BYTE_ARRAY:
        write_big_endian(values, first, count, out);
        break;
    case PARQUET_FLOAT:
        write_floats(values->numbers + first, count, out);
        break;
    case PARQUET_BOOLEAN:
        write_low_bytes(values->numbers + first, count, 1, out);
        break;
    case PARQUET_INT32:
        write_low_bytes(values->numbers + first, count, sizeof(int32_t), out);
        break;
    default:
        buffer_append(out, values->numbers + first, count * sizeof(int64_t));
    }
}
