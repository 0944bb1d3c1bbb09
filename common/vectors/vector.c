/* Making vectors and choosing their rows. Reading them is in vector_read.c. */
#include "common/vectors/vector.h"

#include "common/kernels/movement.h"
#include "common/memory.h"

#include <stdatomic.h>

static uint32_t zero_rows[BATCH_MAX_ROWS + MEMORY_PADDING_BYTES];
const uint32_t *const vector_zero_rows = zero_rows;

uint64_t dictionary_new_id(void)
{
    static atomic_uint_fast64_t last_id;
    return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

uint8_t width_for_range(Int128 min, Int128 max)
{
    if (min < INT64_MIN || max > INT64_MAX)
        return 16;
    if (min < INT32_MIN || max > INT32_MAX)
        return 8;
    if (min < INT16_MIN || max > INT16_MAX)
        return 4;
    return min < INT8_MIN || max > INT8_MAX ? 2 : 1;
}

Vector vector_of_exact(const void *values, uint8_t width, Int128 min, Int128 max)
{
    return (Vector){.form = FORM_EXACT, .values = values, .width = width, .min = min, .max = max};
}

Vector vector_of_reals(const double *values)
{
    return (Vector){.form = FORM_REAL, .values = values, .width = sizeof(double)};
}

Vector vector_of_texts(const Text *values)
{
    return (Vector){.form = FORM_VIEWS, .values = values, .width = sizeof(Text)};
}

Vector vector_constant(Arena *arena, TypeClass class, Value value)
{
    Vector vector = vector_from_values(arena, class, &value, 1);
    vector.rows = vector_zero_rows;
    return vector;
}

static Vector exact_from_values(Arena *arena, const Value *values, size_t count)
{
    Int128 min = 0;
    Int128 max = 0;
    bool has_values = false;
    for (size_t row = 0; row < count; row++) {
        if (values[row].is_null)
            continue;
        min = has_values ? MIN(min, values[row].exact) : values[row].exact;
        max = has_values ? MAX(max, values[row].exact) : values[row].exact;
        has_values = true;
    }
    const uint8_t width = width_for_range(min, max);
    void *stored = arena_allocate(arena, count * width);
    for (size_t row = 0; row < count; row++)
        store_wide(stored, row, width, values[row].is_null ? min : values[row].exact);
    return vector_of_exact(stored, width, min, max);
}

static Vector reals_from_values(Arena *arena, const Value *values, size_t count)
{
    double *reals = ARENA_ARRAY(arena, double, count);
    for (size_t row = 0; row < count; row++)
        reals[row] = values[row].is_null ? 0 : values[row].real;
    return vector_of_reals(reals);
}

static Vector texts_from_values(Arena *arena, const Value *values, size_t count)
{
    Text *texts = ARENA_ARRAY(arena, Text, count);
    for (size_t row = 0; row < count; row++)
        texts[row] = values[row].is_null ? text_of("") : values[row].text;
    return vector_of_texts(texts);
}

Vector vector_from_values(Arena *arena, TypeClass class, const Value *values, size_t count)
{
    static Vector (*const by_class[])(Arena *, const Value *,
                                      size_t) = {[CLASS_EXACT] = exact_from_values,
                                                 [CLASS_REAL] = reals_from_values,
                                                 [CLASS_TEXT] = texts_from_values};
    Vector vector = by_class[class](arena, values, count);
    uint8_t *nulls = NULL;
    for (size_t row = 0; row < count; row++) {
        if (!values[row].is_null)
            continue;
        if (nulls == NULL)
            nulls = ARENA_ZEROED(arena, uint8_t, count);
        nulls[row] = 1;
    }
    vector.nulls = nulls;
    return vector;
}

Vector vector_slice(const Vector *vector, size_t first)
{
    Vector slice = *vector;
    if (vector_is_constant(vector) || first == 0)
        return slice;
    if (vector->rows != NULL) {
        slice.rows += first;
        return slice;
    }
    const size_t width = vector->form == FORM_PACKED ? sizeof(uint32_t) : vector->width;
    slice.values = (const char *)vector->values + first * width;
    if (vector->nulls != NULL)
        slice.nulls += first;
    return slice;
}

Vector vector_select(Arena *arena, const Vector *vector, const uint32_t *rows, size_t count)
{
    Vector selected = *vector;
    if (vector->rows == NULL) {
        selected.rows = rows;
    } else if (!vector_is_constant(vector)) {
        uint32_t *composed = ARENA_ARRAY(arena, uint32_t, count);
        movement_kernels()->gather[width_index(sizeof(uint32_t))](vector->rows, rows, count,
                                                                  composed);
        selected.rows = composed;
    }
    return selected;
}

Batch batch_slice(Arena *arena, const Batch *batch, size_t first, size_t count)
{
    Batch slice = *batch;
    slice.row_count = count;
    slice.columns = ARENA_ARRAY(arena, Vector, batch->column_count);
    for (size_t column = 0; column < batch->column_count; column++)
        slice.columns[column] = vector_slice(&batch->columns[column], first);
    return slice;
}

/* An earlier column with the same `rows`, or `column` itself. Columns of one source mostly stand
 * near each other, so a short look back keeps wide batches linear. */
static size_t find_same_rows(const Vector *columns, size_t column)
{
    enum { LOOK_BACK = 16 };
    for (size_t back = 1; back <= MIN(column, (size_t)LOOK_BACK); back++)
        if (columns[column - back].rows == columns[column].rows)
            return column - back;
    return column;
}

Batch batch_select(Arena *arena, const Batch *batch, const uint32_t *rows, size_t count)
{
    Batch selected = *batch;
    selected.row_count = count;
    selected.columns = ARENA_ARRAY(arena, Vector, batch->column_count);
    for (size_t column = 0; column < batch->column_count; column++) {
        const size_t twin = find_same_rows(batch->columns, column);
        if (twin == column) {
            selected.columns[column] = vector_select(arena, &batch->columns[column], rows, count);
        } else {
            selected.columns[column] = batch->columns[column];
            selected.columns[column].rows = selected.columns[twin].rows;
        }
    }
    return selected;
}

Batch batch_project(Arena *arena, const Batch *batch, const size_t *positions, size_t count)
{
    Batch projected = *batch;
    projected.column_count = count;
    projected.columns = ARENA_ARRAY(arena, Vector, count);
    for (size_t column = 0; column < count; column++)
        projected.columns[column] = batch->columns[positions[column]];
    return projected;
}

void batch_mark_stable(Batch *batch)
{
    for (size_t column = 0; column < batch->column_count; column++)
        batch->columns[column].is_stable = true;
}
