#include "proto/steps/step.h"

#include "common/expressions/column_index.h"
#include "proto/steps/visit.h"

extern const StepKind scan_step, values_step, series_step, csv_step, check_step, shared_scan_step,
    project_step, join_step, aggregate_step, sort_step, window_step, limit_step, union_all_step,
    repeat_step, draw_step, recursion_step, working_scan_step, materialize_step, load_step,
    export_step, send_step;

static const StepKind filter_step = {.operation = "FILTER"};
static const StepKind receive_step = {0};
static const StepKind result_step = {.hides_inputs = true};

static const StepKind *const step_kinds[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = &scan_step,
    [PLAN_VALUES] = &values_step,
    [PLAN_SERIES] = &series_step,
    [PLAN_CSV] = &csv_step,
    [PLAN_CHECK] = &check_step,
    [PLAN_SHARED_SCAN] = &shared_scan_step,
    [PLAN_FILTER] = &filter_step,
    [PLAN_PROJECT] = &project_step,
    [PLAN_JOIN] = &join_step,
    [PLAN_AGGREGATE] = &aggregate_step,
    [PLAN_SORT] = &sort_step,
    [PLAN_WINDOW] = &window_step,
    [PLAN_LIMIT] = &limit_step,
    [PLAN_UNION_ALL] = &union_all_step,
    [PLAN_REPEAT] = &repeat_step,
    [PLAN_DRAW] = &draw_step,
    [PLAN_RECURSION] = &recursion_step,
    [PLAN_WORKING_SCAN] = &working_scan_step,
    [PLAN_MATERIALIZE] = &materialize_step,
    [PLAN_LOAD] = &load_step,
    [PLAN_EXPORT] = &export_step,
    [PLAN_SEND] = &send_step,
    [PLAN_RECEIVE] = &receive_step,
    [PLAN_RESULT] = &result_step,
};

const StepKind *step_kind(const PlanNode *node)
{
    return step_kinds[node->kind];
}

/* The cast is sound, since a visitor without an arena only reads. */
static void visit_particulars(const PlanNode *node, const ColumnVisitor *visitor)
{
    if (step_kind(node)->visit_columns != NULL)
        step_kind(node)->visit_columns((PlanNode *)node, visitor);
}

typedef struct Collection {
    Arena *arena;
    ColumnList *columns;
    ColumnIndex index;
} Collection;

static void add_once(Collection *collection, ColumnId column)
{
    if (column_index_find(&collection->index, column) == SIZE_MAX)
        LIST_APPEND(collection->arena, collection->columns, column);
}

static void add_columns_of(Collection *collection, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        add_once(collection, expr->column);
    FOR_EACH (argument, &expr->arguments)
        add_columns_of(collection, *argument);
}

static void collect_used(void *context, ColumnId *column)
{
    add_once(context, *column);
}

static void collect_evaluated(void *context, const Expr **expr)
{
    add_columns_of(context, *expr);
}

void plan_node_used_columns(Arena *arena, const PlanNode *node, ColumnList *columns)
{
    Collection used = {arena, columns, column_index_of(arena, columns)};
    FOR_EACH (condition, &node->conditions)
        add_columns_of(&used, *condition);
    FOR_EACH (use, &node->filter_uses)
        add_once(&used, use->column);
    visit_particulars(
        node, &(ColumnVisitor){&used, .uses = collect_used, .evaluates = collect_evaluated});
}

static void collect_defined(void *context, ColumnId *column)
{
    Collection *collection = context;
    LIST_APPEND(collection->arena, collection->columns, *column);
}

void plan_node_defined_columns(Arena *arena, const PlanNode *node, ColumnList *columns)
{
    Collection defined = {.arena = arena, .columns = columns};
    if (step_kind(node)->defines_outputs)
        LIST_EXTEND(arena, columns, &node->outputs);
    else
        visit_particulars(node, &(ColumnVisitor){&defined, .defines = collect_defined});
}

void plan_node_rewrite_columns(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_columns(visitor, visitor->mentions, &node->outputs);
    visit_exprs(visitor, &node->conditions);
    visit_particulars(node, visitor);
}

size_t passed_input_count(const PlanNode *node)
{
    if (node->kind != PLAN_JOIN)
        return step_kind(node)->hides_inputs ? 0 : node->inputs.count;
    const JoinKind kind = node->join.kind;
    return kind == JOIN_SEMI || kind == JOIN_ANTI || kind == JOIN_MARK ? 1 : 2;
}
