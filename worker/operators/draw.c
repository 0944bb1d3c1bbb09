/* draw.c: gives each row a pseudo-random number, for sampling. */
#include "common/kernels/drawing.h"
#include "worker/execution.h"

typedef struct Draw {
    const size_t *positions;
} Draw;

typedef struct DrawLocal {
    uint64_t rows_seen;
} DrawLocal;

static void draw_prepare(Operator *op)
{
    ColumnList layout = {0};
    LIST_EXTEND(op->arena, &layout, &op->inputs[0]->node->outputs);
    LIST_APPEND(op->arena, &layout, op->node->draw.number);
    ((Draw *)op->state)->positions = operator_output_positions(op, &layout);
}

/* No two rows of the input get the same. */
static const int64_t *places_of(const Operator *op, Server *server, const Batch *batch)
{
    enum { WORKER_SHIFT = 50, SERVER_SHIFT = 38 };
    const DrawNode *node = &op->node->draw;
    Arena *scratch = operator_scratch(op, server);
    if (node->has_place) {
        const size_t position = column_position(&op->inputs[0]->node->outputs, node->place);
        return vector_integers(scratch, &batch->columns[position], batch->row_count,
                               sizeof(int64_t));
    }
    DrawLocal *local = operator_local(op, server->index);
    const uint64_t first = ((uint64_t)operator_workers(op).own_index << WORKER_SHIFT) +
                           ((uint64_t)server->index << SERVER_SHIFT) + local->rows_seen;
    local->rows_seen += batch->row_count;
    int64_t *places = ARENA_ARRAY(scratch, int64_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        places[row] = (int64_t)(first + row);
    return places;
}

static Status draw_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    (void)turn;
    Arena *scratch = operator_scratch(op, server);
    int32_t *numbers = ARENA_ARRAY(scratch, int32_t, batch->row_count);
    drawing_kernels()->draw_numbers(places_of(op, server, batch), batch->row_count,
                                    op->node->draw.block_bits, op->node->draw.seed, numbers);
    Batch drawn = *batch;
    drawn.columns = ARENA_ARRAY(scratch, Vector, ++drawn.column_count);
    for (size_t column = 0; column < batch->column_count; column++)
        drawn.columns[column] = batch->columns[column];
    drawn.columns[batch->column_count] = vector_of_exact(numbers, sizeof(int32_t), 0, INT32_MAX);
    return operator_emit_from(op, server, &drawn, ((Draw *)op->state)->positions, flow, err);
}

const OperatorOps draw_ops = {.state_bytes = sizeof(Draw),
                              .local_bytes = sizeof(DrawLocal),
                              .prepare = draw_prepare,
                              .produce = operator_pass_through,
                              .consume = draw_consume};
