#include "coordinator/optimize/aggregates/modes.h"

#include "common/expressions/construct.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/aggregates/aggregates.h"
#include "coordinator/optimize/conditions.h"

/* With more, the lists are short enough to count in the cache, and many enough to share. */
enum { MOST_COUNTED_GROUPS = 4096 };

bool aggregate_is_mode(const Aggregate *aggregate)
{
    return aggregate->kind == AGGREGATE_CONCATENATE &&
           expr_is_call(aggregate->argument, "$packed_for_mode");
}

static bool has_few_groups(Optimizer *optimizer, const AggregateNode *node)
{
    ColumnList columns = {0};
    FOR_EACH (key, &node->keys)
        expr_collect_columns(optimizer->arena, key->expr, &columns);
    double groups = 1;
    FOR_EACH (column, &columns) {
        const ColumnStatistics *statistics = column_facts(optimizer, *column)->statistics;
        if (statistics == NULL)
            return false;
        groups *= MAX(statistics->distinct_count, 1.0);
    }
    return groups <= MOST_COUNTED_GROUPS;
}

void choose_counted_modes(Optimizer *optimizer, PlanNode *node, ExprList *distinct_arguments)
{
    /* Each argument reads the input once more, which only a table allows without a copy. */
    const bool reads_table = node->inputs.items[0]->kind == PLAN_SCAN;
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        if (!optimizer->rewrites || !aggregate_is_mode(aggregate) ||
            (distinct_arguments->count > 0 && !reads_table) ||
            !has_few_groups(optimizer, &node->aggregate))
            continue;
        aggregate->is_distinct = true;
        if (!conditions_contain(distinct_arguments, aggregate->argument))
            LIST_APPEND(optimizer->arena, distinct_arguments, aggregate->argument);
    }
}

Assignment rank_by_count(Optimizer *optimizer, PlanNode *lower, Aggregate *mode)
{
    Arena *arena = optimizer->arena;
    Plan *plan = optimizer->plan;
    const Expr *value = aggregate_add_key(optimizer, lower, expr_argument(mode->argument, 0));
    const Expr *is_descending = expr_argument(mode->argument, 1);
    const ColumnId count = plan_add_column(plan, NULL, type_of(TYPE_BIGINT));
    LIST_APPEND(arena, &lower->aggregate.aggregates,
                (Aggregate){AGGREGATE_COUNT_ROWS, .column = count});

    const Expr *yes = expr_boolean(arena, true);
    const Expr *parts[] = {value, plan_column_expr(plan, count), yes, yes, value, is_descending,
                           yes};
    const Expr *item = NULL;
    Error err;
    expect_built(
        build_call(arena, "$ranked", &(ExprList){parts, .count = COUNT_OF(parts)}, 0, &item, &err),
        &err);
    const ColumnId list = mode->column;
    *mode = (Aggregate){AGGREGATE_MIN, plan_add_column(plan, NULL, item->type),
                        .argument = expr_if(arena, expr_not(arena, expr_is_null(arena, value)),
                                            item, expr_null(arena, item->type))};
    const Expr *winner = expr_call(arena, "$unranked", plan_column_expr(plan, mode->column),
                                   expr_null(arena, value->type));
    return (Assignment){list, expr_call(arena, "$packed", winner, NULL)};
}
