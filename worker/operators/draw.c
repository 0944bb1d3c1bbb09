/* draw.c: gives each row a pseudo-random number, for sampling. Straight above a source, the number
 * depends only on the seed and the row's place there, and so not on who reads the row. */
#include "common/hash.h"
#include "common/kernels/drawing.h"
#include "worker/execution.h"

typedef struct Draw {
    const size_t *positions;
} Draw;

typedef struct DrawLocal {
    uint64_t sequence, rows_seen; /* of the granule at hand */
} DrawLocal;

static void draw_prepare(Operator *op)
{
    ColumnList layout = {0};
    LIST_EXTEND(op->arena, &layout, &op->inputs[0]->node->outputs);
    LIST_APPEND(op->arena, &layout, op->node->draw.number);
    ((Draw *)op->state)->positions = operator_output_positions(op, &layout);
}

/* The place of the batch's first row. No two rows of the input have the same. */
static uint64_t take_places(const Operator *op, const Server *server, const Batch *batch)
{
    enum { WORKER_SHIFT = 50, SERVER_SHIFT = 38 };
    DrawLocal *local = operator_local(op, server->index);
    const PlanNode *input = op->inputs[0]->node;
    uint64_t start = (uint64_t)operator_workers(op).own_index << WORKER_SHIFT |
                     (uint64_t)server->index << SERVER_SHIFT;
    if (plan_numbers_rows(input)) {
        if (local->sequence != batch->sequence)
            *local = (DrawLocal){.sequence = batch->sequence};
        start = batch->sequence * (input->kind == PLAN_SCAN ? 1 : op->plan->options.extent_rows);
    }
    local->rows_seen += batch->row_count;
    return start + local->rows_seen - batch->row_count;
}

static void fill_numbers(const DrawNode *node, uint64_t first, size_t count, int32_t *numbers)
{
    enum { KEYED_PLACES = 1 << 20 }; /* consecutive rows that share a key */
    for (size_t done = 0; done < count;) {
        const uint64_t place = first + done;
        const uint32_t key = (uint32_t)hash_integer(hash_combine(node->seed, place / KEYED_PLACES));
        const uint32_t offset = (uint32_t)(place % KEYED_PLACES);
        const uint32_t run = (uint32_t)MIN(count - done, KEYED_PLACES - offset);
        drawing_kernels()->draw_numbers(offset, run, node->block_bits, key, numbers + done);
        done += run;
    }
}

static Status draw_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    (void)turn;
    Arena *scratch = operator_scratch(op, server);
    int32_t *numbers = ARENA_ARRAY(scratch, int32_t, batch->row_count);
    fill_numbers(&op->node->draw, take_places(op, server, batch), batch->row_count, numbers);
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
