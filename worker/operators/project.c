/* project.c: computes new columns, and passes others on unfetched. */
#include "common/expressions/build.h"
#include "common/expressions/column_index.h"
#include "common/expressions/evaluator.h"
#include "worker/execution.h"

typedef struct ProjectLocal {
    Evaluator *evaluator;
} ProjectLocal;

static void project_prepare(Operator *op)
{
    ExprList *exprs = op->state;
    ColumnList assigned = {0};
    FOR_EACH (assignment, &op->node->project)
        LIST_APPEND(op->arena, &assigned, assignment->column);
    ColumnIndex places = column_index_of(op->arena, &assigned);
    FOR_EACH (column, &op->node->outputs) {
        const size_t position = column_index_find(&places, *column);
        LIST_APPEND(op->arena, exprs,
                    position != SIZE_MAX
                        ? op->node->project.items[position].expr
                        : expr_column(op->arena, *column, plan_column_type(op->plan, *column)));
    }
}

static Status project_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                              Flow *flow, Error *err)
{
    ProjectLocal *local = operator_local(op, server->index);
    if (local->evaluator == NULL)
        local->evaluator =
            evaluator_create(&server->arena, op->state, &op->inputs[turn]->node->outputs);
    Arena *scratch = operator_scratch(op, server);
    Batch output = *batch;
    output.column_count = op->node->outputs.count;
    output.columns = ARENA_ARRAY(scratch, Vector, output.column_count);
    TRY(evaluator_run(local->evaluator, batch, scratch, output.columns, err));
    return operator_emit(op, server, &output, flow, err);
}

const OperatorOps project_ops = {.state_bytes = sizeof(ExprList),
                                 .local_bytes = sizeof(ProjectLocal),
                                 .prepare = project_prepare,
                                 .produce = operator_pass_through,
                                 .consume = project_consume};
