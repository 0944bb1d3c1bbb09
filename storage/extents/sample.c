#include "storage/extents/sample.h"

#include "common/buffer.h"
#include "common/hash.h"
#include "common/memory.h"
#include "common/text_set.h"
#include "common/types/utf8.h"

#include <math.h>
#include <stdatomic.h>

enum { LONGEST_VALUE = 254, PREFETCH_DISTANCE = 16 };

typedef struct __attribute__((packed)) RowHeader {
    double priority;
    uint32_t length;
} RowHeader;

struct SampleBytes {
    atomic_size_t references;
    Buffer rows;
};

static Buffer *own_rows(Sample *sample)
{
    if (sample->bytes == NULL) {
        sample->bytes = memory_allocate(sizeof(SampleBytes));
        *sample->bytes = (SampleBytes){.references = 1};
    }
    assert(sample->bytes->references == 1);
    return &sample->bytes->rows;
}

Text sample_rows(const Sample *sample)
{
    const SampleBytes *bytes = sample->bytes;
    return bytes != NULL ? (Text){bytes->rows.bytes, bytes->rows.length} : text_of("");
}

bool sample_take_row(Text *rows, SampleRow *out)
{
    RowHeader header;
    if (rows->length < sizeof header)
        return false;
    memcpy(&header, rows->bytes, sizeof header);
    if (header.length > rows->length - sizeof header)
        return false;
    *out = (SampleRow){header.priority, {rows->bytes + sizeof header, header.length}};
    *rows = text_after(*rows, sizeof header + header.length);
    return true;
}

void sample_append(Sample *sample, SampleRow row)
{
    const RowHeader header = {row.priority, (uint32_t)row.values.length};
    Buffer *rows = own_rows(sample);
    buffer_append(rows, &header, sizeof header);
    buffer_append(rows, row.values.bytes, row.values.length);
    sample->row_count++;
    sample->highest_priority = row.priority;
}

static bool would_keep(const Sample *sample, double priority)
{
    return sample->row_count < SAMPLE_ROWS || priority < sample->highest_priority;
}

/* Infinite if they hold no whole row. */
static double first_priority(Text rows)
{
    SampleRow row;
    return sample_take_row(&rows, &row) ? row.priority : INFINITY;
}

/* Moves the first of the rows, and those after it up to a priority of `most`, in one copy. */
static void append_run(Sample *sample, Text *rows, double most)
{
    const char *start = rows->bytes;
    SampleRow row;
    while (sample_take_row(rows, &row)) {
        sample->highest_priority = row.priority;
        if (++sample->row_count == SAMPLE_ROWS || first_priority(*rows) > most)
            break;
    }
    buffer_append(own_rows(sample), start, (size_t)(rows->bytes - start));
}

void sample_merge(Sample *sample, Text rows)
{
    if (!isfinite(first_priority(rows)) || !would_keep(sample, first_priority(rows)))
        return;
    Sample merged = {0};
    Text old_rows = sample_rows(sample);
    buffer_reserve(own_rows(&merged), MAX(old_rows.length, rows.length));
    while (merged.row_count < SAMPLE_ROWS) {
        const double kept = first_priority(old_rows);
        const double offered = first_priority(rows);
        if (kept < offered)
            append_run(&merged, &old_rows, offered);
        else if (isfinite(offered))
            append_run(&merged, &rows, kept);
        else
            break;
    }
    sample_destroy(sample);
    *sample = merged;
}

static size_t kept_length(Text text)
{
    if (text.length <= LONGEST_VALUE)
        return text.length;
    size_t length = LONGEST_VALUE;
    while (length > 0 && utf8_is_continuation(text.bytes[length]))
        length--;
    return length;
}

static void pack_value(Buffer *out, TypeClass class, Value value)
{
    if (class == CLASS_TEXT && !value.is_null)
        value.text.length = kept_length(value.text);
    packed_row_append(out, class, value);
}

static uint64_t next_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15U;
    return hash_integer(*state);
}

/* Priorities are exponentially distributed, so the gap from the lowest of n to the next is too.
 * Drawing them in rising order touches only the rows that are kept. */
void sample_draw(Sample *sample, Arena *scratch, const Batch *batch, uint64_t seed)
{
    assert(batch->column_count > 0);
    const size_t count = batch->row_count;
    uint8_t *is_drawn = ARENA_ZEROED(scratch, uint8_t, count);
    Buffer packed = {0};
    Sample newcomers = {0};
    double priority = 0;
    for (size_t drawn = 0; drawn < MIN(count, (size_t)SAMPLE_ROWS); drawn++) {
        const double uniform = (double)(next_random(&seed) >> 11) * 0x1p-53;
        priority -= log1p(-uniform) / (double)(count - drawn);
        if (!would_keep(sample, priority))
            break;
        size_t row;
        do
            row = hash_to_range(next_random(&seed), (uint32_t)count);
        while (is_drawn[row] != 0);
        is_drawn[row] = 1;

        packed.length = 0;
        for (size_t column = 0; column < batch->column_count; column++) {
            const Vector *vector = &batch->columns[column];
            pack_value(&packed, vector_class(vector), vector_value(vector, row));
        }
        sample_append(&newcomers, (SampleRow){priority, {packed.bytes, packed.length}});
    }
    sample_merge(sample, sample_rows(&newcomers));
    sample_destroy(&newcomers);
    buffer_destroy(&packed);
}

Sample sample_share(const Sample *sample)
{
    if (sample->bytes != NULL)
        sample->bytes->references++;
    return *sample;
}

void sample_destroy(Sample *sample)
{
    SampleBytes *bytes = sample->bytes;
    if (bytes != NULL && --bytes->references == 0) {
        buffer_destroy(&bytes->rows);
        memory_free(bytes, sizeof *bytes);
    }
    *sample = (Sample){0};
}

/* Codes the texts if they repeat, so that a condition on them runs once per distinct value. */
static Vector code_texts(Arena *arena, Vector views, size_t count)
{
    const Text *texts = views.values;
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
    TextSet distinct = {0};
    text_set_add_all(&distinct, texts, count, codes);
    const size_t entry_count = distinct.count;
    text_set_destroy(&distinct);
    if (entry_count > count / 2)
        return views;

    Text *entries = ARENA_ARRAY(arena, Text, entry_count);
    for (size_t row = 0; row < count; row++)
        entries[codes[row]] = texts[row];
    Dictionary *dictionary = ARENA_NEW(arena, Dictionary);
    *dictionary = (Dictionary){dictionary_new_id(), entry_count, entries};
    return (Vector){.form = FORM_CODED,
                    .values = codes,
                    .width = sizeof *codes,
                    .nulls = views.nulls,
                    .dictionary = dictionary,
                    .max = entry_count - 1};
}

Batch sample_batch_of_rows(Arena *arena, Text *rows, size_t count, const TableColumnList *columns)
{
    const Batch batch = {.columns = ARENA_ARRAY(arena, Vector, columns->count),
                         .column_count = columns->count,
                         .row_count = count};
    Value *values = memory_allocate(count * sizeof(Value));
    for (size_t column = 0; column < columns->count; column++) {
        const TypeClass class = type_class(columns->items[column].type);
        for (size_t row = 0; row < count; row++) {
            PREFETCH(rows[MIN(row + PREFETCH_DISTANCE, count - 1)].bytes);
            values[row] = packed_row_next(&rows[row], class);
        }
        const Vector vector = vector_from_values(arena, class, values, count);
        batch.columns[column] =
            class == CLASS_TEXT && count > 0 ? code_texts(arena, vector, count) : vector;
    }
    memory_free(values, count * sizeof(Value));
    return batch;
}

Batch sample_batch(Arena *arena, const Sample *sample, const TableColumnList *columns)
{
    const size_t count = sample->row_count;
    Text *rows = memory_allocate(count * sizeof(Text));
    Text rest = sample_rows(sample);
    SampleRow row;
    for (size_t index = 0; sample_take_row(&rest, &row); index++)
        rows[index] = row.values;
    const Batch batch = sample_batch_of_rows(arena, rows, count, columns);
    memory_free(rows, count * sizeof(Text));
    return batch;
}
