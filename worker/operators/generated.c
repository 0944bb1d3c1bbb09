/* generated.c: sources whose rows the plan itself gives: VALUES and generate_series. Their rows are
 * cut into extent-sized pieces, which workers take in rotation and their servers on demand. */
#include "worker/execution.h"

typedef struct Generated {
    const size_t *positions;
    atomic_uint_fast64_t pieces_taken;
} Generated;

typedef Vector *RowMaker(const Operator *op, Arena *arena, uint64_t first, size_t count);

static Status emit_piece(Operator *op, Server *server, RowMaker *make_rows, uint64_t piece,
                         uint64_t row_count, Flow *flow, Error *err)
{
    const Generated *state = op->state;
    const RunOptions *options = &op->plan->options;
    Arena *scratch = operator_scratch(op, server);
    const uint64_t start = piece * options->extent_rows;
    const uint64_t piece_rows = MIN(row_count - start, options->extent_rows);
    for (uint64_t done = 0; done < piece_rows && *flow != FLOW_DONE; done += options->batch_rows) {
        arena_reset(scratch);
        Batch batch = {.row_count = MIN(piece_rows - done, options->batch_rows), .sequence = piece};
        batch.columns = make_rows(op, scratch, start + done, batch.row_count);
        TRY(operator_emit_from(op, server, &batch, state->positions, flow, err));
        operator_count_work(op, server, batch.row_count);
    }
    return STATUS_OK;
}

static Status emit_pieces(Operator *op, Server *server, RowMaker *make_rows, uint64_t row_count,
                          Error *err)
{
    Generated *state = op->state;
    const ScanReaders readers = operator_workers(op);
    const uint64_t piece_count =
        row_count == 0 ? 0 : (row_count - 1) / op->plan->options.extent_rows + 1;
    operator_begin_common_work(op, server, row_count);
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        const uint64_t piece =
            atomic_fetch_add(&state->pieces_taken, 1) * readers.worker_count + readers.own_index;
        if (piece >= piece_count)
            break;
        TRY(emit_piece(op, server, make_rows, piece, row_count, &flow, err));
    }
    return STATUS_OK;
}

static Vector *make_values(const Operator *op, Arena *arena, uint64_t first, size_t count)
{
    const ValuesNode *values = &op->node->values;
    const size_t column_count = values->columns.count;
    Vector *columns = ARENA_ARRAY(arena, Vector, column_count);
    Value *cells = ARENA_ARRAY(arena, Value, count);
    for (size_t column = 0; column < column_count; column++) {
        for (size_t row = 0; row < count; row++)
            cells[row] = values->values[(first + row) * column_count + column];
        const Type type = plan_column_type(op->plan, values->columns.items[column]);
        columns[column] = vector_from_values(arena, type_class(type), cells, count);
        columns[column].is_stable = true;
    }
    return columns;
}

static void values_prepare(Operator *op)
{
    Generated *state = op->state;
    state->positions = operator_output_positions(op, &op->node->values.columns);
}

static Status values_produce(Operator *op, Server *server, Error *err)
{
    return emit_pieces(op, server, make_values, op->node->values.row_count, err);
}

static Vector *make_series(const Operator *op, Arena *arena, uint64_t first, size_t count)
{
    const SeriesNode *series = &op->node->series;
    /* Unsigned, since the step past the last value may wrap. */
    const uint64_t step = (uint64_t)series->step;
    uint64_t next = (uint64_t)series->start + first * step;
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    for (size_t row = 0; row < count; row++, next += step)
        values[row] = (int64_t)next;
    Vector *column = ARENA_NEW(arena, Vector);
    *column = vector_of_exact(values, sizeof(int64_t), MIN(values[0], values[count - 1]),
                              MAX(values[0], values[count - 1]));
    return column;
}

static void series_prepare(Operator *op)
{
    Generated *state = op->state;
    state->positions = ARENA_ZEROED(op->arena, size_t, op->node->outputs.count);
}

static Status series_produce(Operator *op, Server *server, Error *err)
{
    return emit_pieces(op, server, make_series, op->node->series.row_count, err);
}

const OperatorOps values_ops = {
    .state_bytes = sizeof(Generated), .prepare = values_prepare, .produce = values_produce};

const OperatorOps series_ops = {
    .state_bytes = sizeof(Generated), .prepare = series_prepare, .produce = series_produce};
