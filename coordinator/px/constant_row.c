#include "coordinator/px/constant_row.h"

static bool assigns_constants(const PlanNode *project)
{
    FOR_EACH (assignment, &project->project)
        if (assignment->expr->kind != EXPR_CONSTANT)
            return false;
    return true;
}

const ValuesNode *constant_rows_source(const PlanNode *node)
{
    while (node->kind == PLAN_PROJECT && assigns_constants(node))
        node = node->inputs.items[0];
    return node->kind == PLAN_VALUES ? &node->values : NULL;
}

Value constant_rows_value(const PlanNode *node, size_t row, ColumnId column)
{
    for (; node->kind == PLAN_PROJECT; node = node->inputs.items[0])
        FOR_EACH (assignment, &node->project)
            if (assignment->column == column)
                return assignment->expr->value;
    const ColumnList *columns = &node->values.columns;
    return node->values.values[row * columns->count + column_any_position(columns, column)];
}

bool constant_row_find(const Plan *plan, Arena *arena, Batch *out)
{
    const PlanNode *top = plan->root->inputs.items[0];
    const ValuesNode *source = constant_rows_source(top);
    if (source == NULL || source->row_count != 1 || plan->shared.count > 0 ||
        plan->options.is_timed)
        return false;

    const ColumnList *outputs = &plan->root->outputs;
    *out = (Batch){ARENA_ARRAY(arena, Vector, outputs->count), outputs->count, .row_count = 1};
    for (size_t place = 0; place < outputs->count; place++) {
        const TypeClass class = type_class(plan_column_type(plan, outputs->items[place]));
        Value value = constant_rows_value(top, 0, outputs->items[place]);
        /* A vector's text needs the padding that an arena gives. */
        if (class == CLASS_TEXT && !value.is_null)
            value.text = text_copy(arena, value.text);
        out->columns[place] = vector_constant(arena, class, value);
    }
    return true;
}

Status constant_row_give(const RunRequest *request, const Batch *row, Arena *arena,
                         RunStatistics *statistics, Error *err)
{
    bool is_done = false;
    TRY(request->consume(request->context, row, &is_done, err));
    *statistics = (RunStatistics){0};
    for (uint32_t node_id = 0; node_id < request->plan->node_count; node_id++)
        LIST_APPEND(arena, &statistics->steps, (StepStatistics){.rows = row->row_count});
    return STATUS_OK;
}
