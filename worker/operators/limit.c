/* limit.c: numbers rows as they reach any of the worker's servers, and passes a window of them. */
#include "worker/execution.h"

typedef struct Limit {
    const size_t *positions;
    atomic_uint_fast64_t rows_seen;
} Limit;

static void limit_prepare(Operator *op)
{
    Limit *limit = op->state;
    limit->positions = operator_output_positions(op, &op->inputs[0]->node->outputs);
}

static Status limit_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                            Flow *flow, Error *err)
{
    (void)turn;
    Limit *limit = op->state;
    const LimitNode *window = &op->node->limit;
    const uint64_t window_end = window->offset + MIN(window->limit, NO_LIMIT - window->offset);
    const uint64_t batch_start = atomic_fetch_add(&limit->rows_seen, batch->row_count);
    const uint64_t start = MAX(batch_start, window->offset);
    const uint64_t end = MIN(batch_start + batch->row_count, window_end);
    if (start < end) {
        const Batch kept =
            batch_slice(operator_scratch(op, server), batch, start - batch_start, end - start);
        TRY(operator_emit_from(op, server, &kept, limit->positions, flow, err));
    }
    if (end == window_end)
        *flow = FLOW_DONE;
    return STATUS_OK;
}

const OperatorOps limit_ops = {.state_bytes = sizeof(Limit),
                               .prepare = limit_prepare,
                               .produce = operator_pass_through,
                               .consume = limit_consume};
