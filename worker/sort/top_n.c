#include "worker/sort/top_n.h"

#include "common/kernels/movement.h"

/* The fewest rows that a cut removes, which spreads its cost. */
enum { CUT_LEAST_ROWS = 1024 };

static void mark_numbers(Arena *scratch, const KeyColumn *column, const KeyColumn *bound,
                         bool is_only_key, size_t count, uint8_t *marks)
{
    const int64_t *values = column->values;
    int64_t limit;
    if (column->class == CLASS_REAL) {
        int64_t *ordered = arena_copy(scratch, column->values, count * sizeof *ordered);
        sorting_kernels()->order_reals(ordered, count);
        values = ordered;
        limit = real_to_ordered(*(const double *)bound->values);
    } else {
        limit = *(const int64_t *)bound->values;
    }
    const int64_t flip = column->is_descending ? -1 : 0;
    limit ^= flip;
    /* Where no further key can put a tie first, the many rows that may tie are dropped at once. */
    limit -= is_only_key && limit > INT64_MIN;
    sorting_kernels()->mark_up_to(values, count, flip, limit, marks);
}

static void mark_texts(const KeyColumn *column, const KeyColumn *bound, size_t count,
                       uint8_t *marks)
{
    const Text *texts = column->values;
    const uint64_t flip = column->is_descending ? UINT64_MAX : 0;
    const uint64_t limit = text_ordered_prefix(*(const Text *)bound->values) ^ flip;
    for (size_t row = 0; row < count; row++)
        marks[row] = (text_ordered_prefix(texts[row]) ^ flip) <= limit;
}

/* Clears the marks of rows that are surely after the bound by their first key. */
static void mark_candidates(Arena *scratch, const KeyColumn *column, const KeyColumn *bound,
                            bool is_only_key, size_t count, uint8_t *marks)
{
    const bool is_bound_null = key_column_is_null(bound, 0);
    if (is_bound_null)
        memset(marks, !column->nulls_first, count);
    else if (column->class == CLASS_TEXT)
        mark_texts(column, bound, count, marks);
    else if (column->width == sizeof(int64_t) && bound->width == sizeof(int64_t))
        mark_numbers(scratch, column, bound, is_only_key, count, marks);
    else
        memset(marks, true, count);

    if (column->nulls == NULL)
        return;
    if (column->nulls_first || is_bound_null)
        movement_kernels()->or_marks(marks, column->nulls, count);
    else
        movement_kernels()->clear_marks(marks, column->nulls, count);
}

Batch top_n_filter(const TopN *top, Arena *scratch, const Batch *batch)
{
    if (top->bound == NULL)
        return *batch;
    const SortKeys keys = top->keys;
    const KeyColumn first = key_column_of(scratch, keys.list->items[0],
                                          &batch->columns[keys.positions[0]], batch->row_count);
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, batch->row_count);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, batch->row_count + SELECTION_SLACK);
    mark_candidates(scratch, &first, top->bound, keys.list->count == 1, batch->row_count, marks);
    const size_t count = movement_kernels()->marks_to_rows(marks, batch->row_count, 0, rows);
    if (count == 0)
        return (Batch){0};

    const Batch selected = batch_select(scratch, batch, rows, count);
    const KeyColumn *candidates = sort_keys_of_batch(scratch, keys, &selected);
    uint32_t *kept = ARENA_ARRAY(scratch, uint32_t, count);
    size_t kept_count = 0;
    for (size_t index = 0; index < count; index++) {
        kept[kept_count] = rows[index];
        kept_count += rows_compare(candidates, index, top->bound, 0, keys.list->count) < 0;
    }
    return kept_count > 0 ? batch_select(scratch, batch, kept, kept_count) : (Batch){0};
}

bool top_n_is_full(const TopN *top, const RowBuffer *buffer)
{
    return row_buffer_row_count(buffer) >=
           top->kept_rows + MAX(top->kept_rows, (size_t)CUT_LEAST_ROWS);
}

/* A copy, since appending to the buffer moves its values. */
static void set_bound(TopN *top, const Batch *view, size_t row)
{
    Arena *arena = &top->bound_arena;
    const SortKeys keys = top->keys;
    arena_reset(arena);
    Vector *vectors = ARENA_ARRAY(arena, Vector, keys.list->count);
    for (size_t key = 0; key < keys.list->count; key++) {
        const Vector *column = &view->columns[keys.positions[key]];
        Value value = vector_value(column, row);
        if (vector_class(column) == CLASS_TEXT && !value.is_null)
            value.text = text_copy(arena, value.text);
        vectors[key] = vector_from_values(arena, vector_class(column), &value, 1);
    }
    top->bound = key_columns_of(arena, keys.list, vectors, 1);
}

void top_n_cut(TopN *top, RowBuffer **buffer, RunSorter *sorter, Arena *scratch)
{
    const Batch view = row_buffer_view(*buffer, scratch);
    /* Once the last place is right, those before it hold the rows to keep, in some order. */
    const size_t last = top->kept_rows - 1;
    const uint32_t *order = sort_view(scratch, sorter, top->keys, &view, last, last + 1);
    set_bound(top, &view, order[last]);

    RowBuffer *kept = top->spare != NULL ? top->spare : row_buffer_create(view.column_count);
    for (size_t first = 0; first < top->kept_rows; first += BATCH_MAX_ROWS) {
        const size_t count = MIN(top->kept_rows - first, (size_t)BATCH_MAX_ROWS);
        const Batch rows = batch_select(scratch, &view, order + first, count);
        row_buffer_append(kept, &rows);
    }
    row_buffer_clear(*buffer);
    top->spare = *buffer;
    *buffer = kept;
}

void top_n_destroy(TopN *top)
{
    arena_destroy(&top->bound_arena);
    row_buffer_destroy(top->spare);
}
