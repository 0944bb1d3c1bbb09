#include "coordinator/optimize/aggregates/aggregates.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/aggregates/aggregate_search.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/properties.h"
#include "coordinator/optimize/statistics/estimates.h"

/* Looking for determined keys takes time that grows faster than their number. */
enum { MAX_EXAMINED_KEYS = 64 };

const Expr *aggregate_add_key(Optimizer *optimizer, PlanNode *node, const Expr *expr)
{
    FOR_EACH (key, &node->aggregate.keys)
        if (expr_equal(key->expr, expr))
            return plan_column_expr(optimizer->plan, key->column);
    const ColumnId column = column_for(optimizer, expr);
    LIST_APPEND(optimizer->arena, &node->aggregate.keys, (Assignment){column, expr});
    return plan_column_expr(optimizer->plan, column);
}

void aggregate_add_partial(Optimizer *optimizer, PlanNode *lower, Aggregate *aggregate)
{
    Aggregate partial = *aggregate;
    partial.column = column_like(optimizer, aggregate->column);
    LIST_APPEND(optimizer->arena, &lower->aggregate.aggregates, partial);
    aggregate->kind = aggregate_merge_kind(aggregate->kind);
    aggregate->argument = plan_column_expr(optimizer->plan, partial.column);
}

/* The keys that are bare columns, leaving out `excluded`. */
static ColumnList key_columns(Optimizer *optimizer, const AssignmentList *keys,
                              const Assignment *excluded)
{
    ColumnList columns = {0};
    FOR_EACH (key, keys)
        if (key != excluded && key->expr->kind == EXPR_COLUMN)
            columns_add(optimizer->arena, &columns, key->expr->column);
    return columns;
}

static const Expr *value_for_one_row(Optimizer *optimizer, const Aggregate *aggregate)
{
    Arena *arena = optimizer->arena;
    switch (aggregate->kind) {
    case AGGREGATE_COUNT_ROWS:
        return expr_integer(arena, 1);
    case AGGREGATE_COUNT:
        return expr_if(arena, expr_is_null(arena, aggregate->argument), expr_integer(arena, 0),
                       expr_integer(arena, 1));
    case AGGREGATE_SUM_COUNTS:
        return expr_coalesce(arena, aggregate->argument, expr_integer(arena, 0));
    default:
        return aggregate->argument;
    }
}

static PlanNode *project_single_rows(Optimizer *optimizer, const PlanNode *node)
{
    AssignmentList assignments = {0};
    LIST_EXTEND(optimizer->arena, &assignments, &node->aggregate.keys);
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        const Expr *value = expr_cast(optimizer->arena, value_for_one_row(optimizer, aggregate),
                                      plan_column_type(optimizer->plan, aggregate->column));
        LIST_APPEND(optimizer->arena, &assignments, (Assignment){aggregate->column, value});
    }
    return node_project(optimizer, node->inputs.items[0], assignments);
}

static bool is_determined(Optimizer *optimizer, const PlanNode *node, const Assignment *key)
{
    ColumnList known = key_columns(optimizer, &node->aggregate.keys, key);
    determine_columns(optimizer, node->inputs.items[0], &known);
    return expr_uses_only(key->expr, &known);
}

/* A key that is computed from other keys can be computed once per group instead. Returns the
 * assignments that give the dropped columns. */
static AssignmentList drop_computed_keys(Optimizer *optimizer, PlanNode *node)
{
    AssignmentList *keys = &node->aggregate.keys;
    ColumnList sources = {0};
    ExprList results = {0};
    FOR_EACH (key, keys)
        if (key->expr->kind == EXPR_COLUMN &&
            columns_add(optimizer->arena, &sources, key->expr->column))
            LIST_APPEND(optimizer->arena, &results, plan_column_expr(optimizer->plan, key->column));
    AssignmentList computed = {0};
    size_t kept = 0;
    FOR_EACH (key, keys) {
        if (key->expr->kind == EXPR_COLUMN || sources.count == 0 ||
            !expr_uses_only(key->expr, &sources) || is_hazardous(optimizer, key->expr))
            keys->items[kept++] = *key;
        else
            LIST_APPEND(optimizer->arena, &computed,
                        (Assignment){key->column, expr_substitute(optimizer->arena, key->expr,
                                                                  &sources, &results)});
    }
    keys->count = kept;
    return computed;
}

/* One key always stays, since without keys an empty input would give a row. */
static void drop_determined_keys(Optimizer *optimizer, PlanNode *node, bool drops_exact_keys)
{
    AssignmentList *keys = &node->aggregate.keys;
    for (size_t index = keys->count; index-- > 0 && keys->count > 1;) {
        Assignment *key = &keys->items[index];
        if ((type_class(key->expr->type) == CLASS_EXACT) != drops_exact_keys ||
            !is_determined(optimizer, node, key))
            continue;
        LIST_APPEND(optimizer->arena, &node->aggregate.aggregates,
                    (Aggregate){AGGREGATE_ANY, key->column, .argument = key->expr});
        memmove(key, key + 1, (--keys->count - index) * sizeof *key);
    }
}

static void count_rows_where_never_null(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        if (aggregate->kind == AGGREGATE_COUNT &&
            !may_be_null_at(optimizer, node->inputs.items[0], aggregate->argument) &&
            !is_hazardous(optimizer, aggregate->argument))
            *aggregate = (Aggregate){AGGREGATE_COUNT_ROWS, .column = aggregate->column};
}

/* Returns the assignments that give the dropped columns. */
static AssignmentList drop_repeated_aggregates(Optimizer *optimizer, AggregateNode *node)
{
    AssignmentList copies = {0};
    size_t kept = 0;
    ListIndex index = {0};
    FOR_EACH (aggregate, &node->aggregates) {
        const size_t equal = list_index_find(optimizer->arena, &index, &aggregate_items,
                                             node->aggregates.items, kept, aggregate);
        if (equal == SIZE_MAX)
            node->aggregates.items[kept++] = *aggregate;
        else
            LIST_APPEND(optimizer->arena, &copies,
                        (Assignment){aggregate->column,
                                     plan_column_expr(optimizer->plan,
                                                      node->aggregates.items[equal].column)});
    }
    node->aggregates.count = kept;
    return copies;
}

static bool has_sorted_input(Optimizer *optimizer, const PlanNode *node)
{
    const AssignmentList *keys = &node->aggregate.keys;
    if (keys->count != 1 || keys->items[0].expr->kind != EXPR_COLUMN)
        return false;
    const PlanNode *source = node->inputs.items[0];
    while (source->kind == PLAN_FILTER || source->kind == PLAN_PROJECT)
        source = source->inputs.items[0];
    const ColumnStatistics *statistics =
        column_facts(optimizer, keys->items[0].expr->column)->statistics;
    return source->kind == PLAN_SCAN && statistics != NULL && statistics->is_sorted;
}

static PlanNode *project_estimated(Optimizer *optimizer, PlanNode *input,
                                   AssignmentList assignments)
{
    return assignments.count == 0
               ? input
               : estimate_node(optimizer, node_project(optimizer, input, assignments));
}

PlanNode *simplify_aggregate(Optimizer *optimizer, PlanNode *node)
{
    if (!optimizer->rewrites)
        return estimate_node(optimizer, node);
    const size_t key_count = node->aggregate.keys.count;
    AssignmentList computed = {0};
    if (key_count > 0 && key_count <= MAX_EXAMINED_KEYS) {
        ColumnList known = key_columns(optimizer, &node->aggregate.keys, NULL);
        if (determine_columns(optimizer, node->inputs.items[0], &known))
            return estimate_node(optimizer, project_single_rows(optimizer, node));
        computed = drop_computed_keys(optimizer, node);
        /* Of keys that determine each other, the exact one is the cheapest to keep. */
        drop_determined_keys(optimizer, node, false);
        drop_determined_keys(optimizer, node, true);
    }
    const AssignmentList sums = factor_shifted_sums(optimizer, &node->aggregate);
    LIST_EXTEND(optimizer->arena, &computed, &sums);
    count_rows_where_never_null(optimizer, node);
    const AssignmentList copies = drop_repeated_aggregates(optimizer, &node->aggregate);
    node->aggregate.is_input_sorted = has_sorted_input(optimizer, node);
    estimate_node(optimizer, node_refresh_outputs(optimizer, node));
    return project_estimated(optimizer, project_estimated(optimizer, node, copies), computed);
}
