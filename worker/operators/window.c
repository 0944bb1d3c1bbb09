/* window.c: row_number. One server gives it the worker's rows, sorted by partition and order. */
#include "common/vectors/row_buffer.h"
#include "partitioning/row_order.h"
#include "worker/execution.h"

typedef struct Window {
    SortKeyList partition_keys;
    const size_t *key_positions, *output_positions;
    RowBuffer *last_keys; /* of the last row so far */
    int64_t last_number;
} Window;

static void window_prepare(Operator *op)
{
    Window *window = op->state;
    const WindowNode *node = &op->node->window;
    window->partition_keys = node->keys;
    window->partition_keys.count = node->partition_count;
    ColumnList keys = {0};
    FOR_EACH (key, &window->partition_keys)
        LIST_APPEND(op->arena, &keys, key->column);
    ColumnList layout = {0};
    LIST_EXTEND(op->arena, &layout, &op->inputs[0]->node->outputs);
    LIST_APPEND(op->arena, &layout, node->number);
    window->key_positions = column_positions(op->arena, &keys, &layout);
    window->output_positions = operator_output_positions(op, &layout);
    window->last_keys = row_buffer_create(keys.count);
}

static Vector number_rows(Window *window, const Batch *batch, Arena *scratch)
{
    const SortKeyList *keys = &window->partition_keys;
    const size_t count = batch->row_count;
    const Batch key_batch = batch_project(scratch, batch, window->key_positions, keys->count);
    const KeyColumn *columns = key_columns_of(scratch, keys, key_batch.columns, count);
    int64_t number = window->last_number;
    if (number > 0) {
        const Vector *last = row_buffer_view(window->last_keys, scratch).columns;
        if (rows_compare(key_columns_of(scratch, keys, last, 1), 0, columns, 0, keys->count) != 0)
            number = 0;
    }
    const int64_t highest = number + (int64_t)count;
    int64_t *numbers = ARENA_ARRAY(scratch, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        if (row > 0 && rows_compare(columns, row - 1, columns, row, keys->count) != 0)
            number = 0;
        numbers[row] = ++number;
    }
    window->last_number = number;
    const Batch last_row = batch_slice(scratch, &key_batch, count - 1, 1);
    row_buffer_clear(window->last_keys);
    row_buffer_append(window->last_keys, &last_row);
    return vector_of_exact(numbers, sizeof(int64_t), 1, highest);
}

static Status window_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                             Flow *flow, Error *err)
{
    (void)turn;
    Window *window = op->state;
    Arena *scratch = operator_scratch(op, server);
    Batch numbered = *batch;
    numbered.columns = ARENA_ARRAY(scratch, Vector, ++numbered.column_count);
    memcpy(numbered.columns, batch->columns, batch->column_count * sizeof(Vector));
    numbered.columns[batch->column_count] = number_rows(window, batch, scratch);
    return operator_emit_from(op, server, &numbered, window->output_positions, flow, err);
}

static void window_destroy(Operator *op)
{
    row_buffer_destroy(((Window *)op->state)->last_keys);
}

const OperatorOps window_ops = {.state_bytes = sizeof(Window),
                                .prepare = window_prepare,
                                .produce = operator_pass_through,
                                .consume = window_consume,
                                .destroy = window_destroy};
