#include "storage/extents/sample.h"

#include "common/hash.h"
#include "common/memory.h"
#include "common/text_set.h"
#include "common/types/utf8.h"

#include <math.h>

enum { LONGEST_VALUE = 254, PREFETCH_DISTANCE = 16 };

static bool would_keep(const Sample *sample, double priority)
{
    return sample_row_count(sample) < SAMPLE_ROWS || priority < sample_rows(sample)[0].priority;
}

static void push_row(Sample *sample, SampleRow row)
{
    size_t place = sample_row_count(sample);
    buffer_extend(&sample->rows, sizeof row);
    SampleRow *rows = sample_rows(sample);
    for (; place > 0 && rows[(place - 1) / 2].priority < row.priority; place = (place - 1) / 2)
        rows[place] = rows[(place - 1) / 2];
    rows[place] = row;
}

static void replace_highest(Sample *sample, SampleRow row)
{
    SampleRow *rows = sample_rows(sample);
    memory_free(rows[0].bytes, rows[0].length);
    size_t place = 0;
    for (size_t child = 1; child < SAMPLE_ROWS; child = 2 * place + 1) {
        if (child + 1 < SAMPLE_ROWS && rows[child + 1].priority > rows[child].priority)
            child++;
        if (rows[child].priority <= row.priority)
            break;
        rows[place] = rows[child];
        place = child;
    }
    rows[place] = row;
}

bool sample_offer(Sample *sample, double priority, Text packed)
{
    if (!would_keep(sample, priority))
        return false;
    const SampleRow row = {priority,
                           memcpy(memory_allocate(packed.length), packed.bytes, packed.length),
                           packed.length};
    if (sample_row_count(sample) < SAMPLE_ROWS)
        push_row(sample, row);
    else
        replace_highest(sample, row);
    return true;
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
    double priority = 0;
    for (size_t drawn = 0; drawn < count; drawn++) {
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
        sample_offer(sample, priority, (Text){packed.bytes, packed.length});
    }
    buffer_destroy(&packed);
}

void sample_destroy(Sample *sample)
{
    for (size_t row = 0; row < sample_row_count(sample); row++)
        memory_free(sample_rows(sample)[row].bytes, sample_rows(sample)[row].length);
    buffer_destroy(&sample->rows);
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
    const size_t count = sample_row_count(sample);
    Text *rows = memory_allocate(count * sizeof(Text));
    for (size_t row = 0; row < count; row++)
        rows[row] = (Text){sample_rows(sample)[row].bytes, sample_rows(sample)[row].length};
    const Batch batch = sample_batch_of_rows(arena, rows, count, columns);
    memory_free(rows, count * sizeof(Text));
    return batch;
}
