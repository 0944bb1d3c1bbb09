/* union_all.c: passes on the rows of each input in turn. */
#include "worker/execution.h"

/* The input's number goes above its own sequence numbers, so loads keep the inputs apart. */
enum { SEQUENCE_BITS_PER_INPUT = 44 };

typedef struct UnionAll {
    const size_t **positions; /* by input */
} UnionAll;

static void union_all_prepare(Operator *op)
{
    UnionAll *state = op->state;
    const PlanNode *node = op->node;
    state->positions = ARENA_ARRAY(op->arena, const size_t *, node->inputs.count);
    for (size_t input = 0; input < node->inputs.count; input++)
        state->positions[input] = column_positions(op->arena, &node->union_all.sources.items[input],
                                                   &node->inputs.items[input]->outputs);
}

static Status union_all_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                                Flow *flow, Error *err)
{
    const UnionAll *state = op->state;
    Batch numbered = *batch;
    numbered.sequence += (uint64_t)turn << SEQUENCE_BITS_PER_INPUT;
    return operator_emit_from(op, server, &numbered, state->positions[turn], flow, err);
}

const OperatorOps union_all_ops = {.state_bytes = sizeof(UnionAll),
                                   .prepare = union_all_prepare,
                                   .produce = operator_pass_through,
                                   .consume = union_all_consume};
