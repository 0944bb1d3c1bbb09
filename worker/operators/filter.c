/* filter.c: drops the rows that fail conditions or join filters. */
#include "common/kernels/movement.h"
#include "worker/operators/sieve.h"

typedef struct Filter {
    const size_t *positions;
} Filter;

typedef struct FilterLocal {
    Sieve *sieve;
} FilterLocal;

static void filter_prepare(Operator *op)
{
    Filter *filter = op->state;
    filter->positions = operator_output_positions(op, &op->inputs[0]->node->outputs);
}

static Status filter_produce(Operator *op, Server *server, Error *err)
{
    FilterLocal *local = operator_local(op, server->index);
    TRY(sieve_create(op, server, &op->inputs[0]->node->outputs, &local->sieve, err));
    return operator_run_input(op, server, 0, err);
}

static Status filter_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                             Flow *flow, Error *err)
{
    (void)turn;
    const Filter *filter = op->state;
    const FilterLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    Survivors survivors = {.rows =
                               ARENA_ARRAY(scratch, uint32_t, batch->row_count + SELECTION_SLACK)};
    TRY(sieve_apply(local->sieve, batch, scratch, &survivors, err));
    survivors_list(&survivors, batch->row_count);
    Batch output = batch_project(scratch, batch, filter->positions, op->node->outputs.count);
    if (survivors.count < batch->row_count)
        output = batch_select(scratch, &output, survivors.rows, survivors.count);
    return operator_emit(op, server, &output, flow, err);
}

const OperatorOps filter_ops = {.state_bytes = sizeof(Filter),
                                .local_bytes = sizeof(FilterLocal),
                                .prepare = filter_prepare,
                                .produce = filter_produce,
                                .consume = filter_consume};
