/* Intervals of one length are equal, but may be held as different integers (see duration.h), and
 * operators compare what is held. So keys become lengths, and a group shows its least member. */
#include "coordinator/bind/expressions/times.h"
#include "coordinator/bind/plan_build.h"

static const Expr *span_of(Binder *binder, const Expr *interval)
{
    return expr_call(binder->arena, "$span", interval, NULL);
}

static void rekey_groups(Binder *binder, PlanNode *node)
{
    FOR_EACH (key, &node->aggregate.keys) {
        if (key->expr->type.id != TYPE_INTERVAL)
            continue;
        LIST_APPEND(
            binder->arena, &node->aggregate.aggregates,
            (Aggregate){.kind = AGGREGATE_MIN, .argument = key->expr, .column = key->column});
        key->expr = span_of(binder, key->expr);
        key->column = plan_add_column(binder->plan, NULL, key->expr->type);
    }
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        if (aggregate->kind == AGGREGATE_COUNT && aggregate->is_distinct &&
            aggregate->argument->type.id == TYPE_INTERVAL)
            aggregate->argument = span_of(binder, aggregate->argument);
}

/* Computes the length below the node, if the column is an interval. */
static void rekey_column(Binder *binder, PlanNode *node, ColumnId *column)
{
    const Expr *value = plan_column_expr(binder->plan, *column);
    if (value->type.id != TYPE_INTERVAL)
        return;
    value = span_of(binder, value);
    *column = project_columns(binder, &node->inputs.items[0], &(ExprList){&value, 1, 1}).items[0];
}

static void rekey(Binder *binder, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        rekey(binder, *input);
    if (node->kind == PLAN_AGGREGATE)
        rekey_groups(binder, node);
    if (node->kind == PLAN_WINDOW)
        FOR_EACH (key, &node->window.keys)
            rekey_column(binder, node, &key->column);
    if (node->kind == PLAN_SORT) /* no later key waits on the ties of the last */
        for (size_t index = 0; index + 1 < node->sort.keys.count; index++)
            rekey_column(binder, node, &node->sort.keys.items[index].column);
}

void key_intervals_by_span(Binder *binder)
{
    FOR_EACH (shared, &binder->plan->shared)
        rekey(binder, *shared);
    rekey(binder, binder->plan->root);
}

const Expr *exact_key(Binder *binder, const Expr *value)
{
    return value->type.id == TYPE_INTERVAL ? expr_call(binder->arena, "$held", value, NULL) : value;
}

const Expr *from_exact_key(Binder *binder, const Expr *key, Type type)
{
    return type.id == TYPE_INTERVAL ? expr_call(binder->arena, "$held", key, NULL) : key;
}
