/* project.c: computes new columns, and passes others on unfetched. */
#include "common/expressions/build.h"
#include "common/expressions/column_index.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "worker/execution.h"
#include "worker/operators/scan.h"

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

/* The table's column that an output fills, or NULL unless the rows are on their way to a load. */
static const char *loaded_column(const Operator *op, ColumnId output)
{
    const Operator *above = op->parent;
    while (above->node->kind == PLAN_SEND || above->node->kind == PLAN_RECEIVE)
        above = above->parent;
    if (above->node->kind == PLAN_LOAD)
        FOR_EACH (column, &above->node->load.columns)
            if (column->source == output)
                return column->name;
    return NULL;
}

/* Adds to the detail of a load's error, if the rows come straight from a Parquet file. */
static void blame_file(const Operator *op, const Server *server, Error *err)
{
    bool is_loaded = false;
    FOR_EACH (output, &op->node->outputs)
        is_loaded |= loaded_column(op, *output) != NULL;
    while (op->node->kind == PLAN_PROJECT)
        op = op->inputs[0];
    const char *name = op->node->kind == PLAN_SCAN ? scan_file_name(op, server) : NULL;
    if (!is_loaded || name == NULL)
        return;
    const Error cause = *err;
    error_fill_detail(err, "%s%sThe row is in file \"%s\".", cause.detail,
                      cause.detail[0] != '\0' ? " " : "", name);
}

/* Finds the value that a load has failed on, by computing its columns one at a time. */
static void blame_column(const Operator *op, Arena *scratch, const Batch *batch, Error *err)
{
    const ExprList *exprs = op->state;
    for (size_t index = 0; index < exprs->count && err->detail[0] == '\0'; index++) {
        const char *name = loaded_column(op, op->node->outputs.items[index]);
        const ExprList one = {&exprs->items[index], 1, 1};
        Vector values;
        Error again;
        if (name != NULL && !expr_is_volatile(one.items[0]) &&
            evaluator_run(evaluator_create(scratch, &one, &op->inputs[0]->node->outputs), batch,
                          scratch, &values, &again) != STATUS_OK &&
            strcmp(again.message, err->message) == 0)
            error_fill_detail(err, "The value is for column \"%s\".", name);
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
    if (evaluator_run(local->evaluator, batch, scratch, output.columns, err) != STATUS_OK) {
        blame_column(op, scratch, batch, err);
        blame_file(op, server, err);
        return STATUS_FAILED;
    }
    return operator_emit(op, server, &output, flow, err);
}

const OperatorOps project_ops = {.state_bytes = sizeof(ExprList),
                                 .local_bytes = sizeof(ProjectLocal),
                                 .prepare = project_prepare,
                                 .produce = operator_pass_through,
                                 .consume = project_consume};
